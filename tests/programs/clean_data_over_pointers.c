// expect: clean
// Each case rebuilds a pointer's own value as data, where the pointer was.
// flags: -pthread -fno-strict-aliasing
#define _GNU_SOURCE
#include "cases.h"
#include <pthread.h>
#include <setjmp.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

static _Alignas(16) char memory[64];
static long *object;
static uint64_t address;

static volatile char *plant(int offset) {
  object = fresh();
  address = (uintptr_t)object;
  memcpy(memory + offset, &object, sizeof object);
  KEEP(memory);
  return memory + offset;
}

static void expect_untouched(const volatile void *place) {
  const uint64_t before = bits_at(place);
  release(object);
  CHECK(bits_at(place) == before);
}

CASE(whole_word) {
  plant(8);
  *(volatile uint64_t *)(memory + 8) = address;
  expect_untouched(memory + 8);
}

CASE(halves) {
  volatile uint32_t *halves = (volatile uint32_t *)plant(8);
  halves[0] = address;
  halves[1] = address >> 32;
  expect_untouched(halves);
}

CASE(zero_then_six_bytes) {
  volatile char *bytes = plant(8);
  *(volatile uint64_t *)bytes = 0;
  for (int i = 0; i < 6; ++i)
    bytes[i] = address >> 8 * i;
  expect_untouched(bytes);
}

CASE(zero_in_top_byte) {
  plant(8)[7] = 0;
  expect_untouched(memory + 8);
}

CASE(zero_over_top_of_unaligned) {
  plant(1);
  *(volatile uint64_t *)(memory + 8) = 0;
  expect_untouched(memory + 1);
}

CASE(fill) {
  static volatile size_t size = 2;
  plant(8);
  memset(memory + 14, 0, size);
  expect_untouched(memory + 8);
}

CASE(copied_integer) {
  plant(8);
  KEEP(&address);
  memcpy(memory + 8, &address, 8);
  expect_untouched(memory + 8);
}

CASE(read_from_pipe) {
  int ends[2];
  plant(8);
  CHECK(pipe(ends) == 0 && write(ends[1], &address, 8) == 8 &&
        read(ends[0], memory + 8, 8) == 8);
  expect_untouched(memory + 8);
}

// As code that FPN never saw would write it.
static void write_unseen(void *place) {
  __asm__ volatile("movq %1, (%0)" : : "r"(place), "r"(address) : "memory");
}

static jmp_buf back;
OPAQUE void litter(int jump) {
  long *volatile slots[200];
  for (int i = 0; i < 200; ++i)
    slots[i] = object;
  if (jump)
    longjmp(back, 1);
}
OPAQUE void reuse_stack(void) {
  uint64_t numbers[200];
  for (int i = 0; i < 200; ++i)
    write_unseen(&numbers[i]);
  release(object);
  for (int i = 0; i < 200; ++i)
    CHECK(bits_at(&numbers[i]) == address);
}

CASE(frame_that_returned) {
  plant(0);
  litter(0);
  reuse_stack();
}

CASE(frame_left_by_longjmp) {
  plant(0);
  if (setjmp(back) == 0)
    litter(1);
  reuse_stack();
}

static __thread long *own[4096];
static void in_thread(void *(*function)(void *), void *argument) {
  pthread_t thread;
  CHECK(pthread_create(&thread, NULL, function, argument) == 0 &&
        pthread_join(thread, NULL) == 0);
}
static void *store_into(void *slot) { return *(long **)slot = object; }
static void *be_stored_into(void *unused) {
  in_thread(store_into, own);
  return unused;
}
static void *reuse_thread_memory(void *unused) {
  write_unseen(own);
  expect_untouched(own);
  return unused;
}
CASE(memory_of_ended_thread) {
  plant(0);
  in_thread(be_stored_into, NULL);
  in_thread(reuse_thread_memory, NULL);
}

CASE(unmapped_by_raw_system_call) {
  long **page = mmap(NULL, 4096, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  *page = object = fresh();
  syscall(SYS_munmap, page, 4096);
  release(object);
}

// The child frees its own copy of the object; the parent's lives on.
CASE(shared_with_child) {
  long **page = mmap(NULL, 4096, PROT_READ | PROT_WRITE,
                     MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  *page = fresh();
  if (fork() == 0) {
    release(*page);
    _exit(0);
  }
  wait(NULL);
  use(*page);
}

union Word {
  uint64_t bits;
  void *pointer;
};
OPAQUE void copy_word(union Word *to, const union Word *from) { *to = *from; }

// The source word has a status, but for a pointer that only ends in it.
CASE(word_after_unaligned_pointer) {
  static union Word copy;
  char *big = malloc(1 << 20);
  const uint64_t inside = ((uintptr_t)big + 0xffff) & ~0xffffULL;
  plant(2);
  for (int i = 2; i < 8; ++i)
    ((volatile char *)memory)[8 + i] = inside >> 8 * i;
  copy_word(&copy, (union Word *)(memory + 8));
  release(big);
  CHECK(bits_at(&copy) == inside);
}

CASE(discarded_page) {
  void *page = mmap(NULL, 4096, PROT_READ | PROT_WRITE,
                    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  plant(0);
  *(long *volatile *)page = object;
  CHECK(madvise(page, 4096, MADV_DONTNEED) == 0);
  write_unseen(page);
  expect_untouched(page);
}

struct __attribute__((packed)) Unaligned {
  void *volatile pointer;
};

// The second pointer's low byte, a zero, lies on the first one's top byte.
CASE(overlapping_pointers_in_turn) {
  for (int first = 0; first < 8; ++first) {
    void *survivor = aligned_alloc(256, 256);
    struct Unaligned *second = (struct Unaligned *)(memory + first + 7);
    KEEP(second);
    second->pointer = survivor;
    plant(first);
    second->pointer = survivor;
    expect_untouched(second);
    memset(memory, 0, sizeof memory);
  }
}
