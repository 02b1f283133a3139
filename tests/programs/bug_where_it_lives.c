// expect: use-after-free
// flags: -pthread
#define _GNU_SOURCE
#include "cases.h"
#include <pthread.h>
#include <setjmp.h>
#include <sys/mman.h>
#include <ucontext.h>

long *doomed;
OPAQUE void doom(void) { free(doomed); }

OPAQUE long *pass_through(long *pointer) {
  doom();
  return pointer;
}
CASE(return_value) { use(pass_through(doomed = fresh())); }

OPAQUE long descend(int depth) {
  long *own = fresh();
  if (depth == 0) {
    for (int i = 0; i < 200; ++i)
      release(fresh());
    doom();
  } else {
    descend(depth - 1);
  }
  long value = use(own);
  release(own);
  return value;
}
CASE(distant_frame) {
  long *pointer = doomed = fresh();
  descend(3000);
  use(pointer);
}

CASE(frame_after_deep_recursion) {
  doomed = fresh();
  descend(3000);
  use(pass_through(doomed = fresh()));
}

static __thread long *per_thread;
CASE(thread_local) {
  per_thread = fresh();
  KEEP(&per_thread);
  release(per_thread);
  use(per_thread);
}

OPAQUE void *use_later(void *pointer) {
  doom();
  use(pointer);
  return NULL;
}
CASE(thread_argument) {
  pthread_t thread;
  pthread_create(&thread, NULL, use_later, doomed = fresh());
  pthread_join(thread, NULL);
}

static ucontext_t outer, inner;
static void coroutine(void) {
  long *pointer = doomed = fresh();
  swapcontext(&inner, &outer);
  use(pointer);
}
CASE(coroutine) {
  getcontext(&inner);
  inner.uc_stack.ss_sp = malloc(inner.uc_stack.ss_size = 1 << 16);
  inner.uc_link = &outer;
  makecontext(&inner, coroutine, 0);
  swapcontext(&outer, &inner);
  long *other = fresh();
  descend(20);
  use(other);
  swapcontext(&outer, &inner);
}

CASE(huge_interior) {
  static char *middle;
  char *buffer = malloc(300 << 20);
  middle = buffer + (211 << 20) + 3;
  KEEP(&middle);
  release(buffer);
  use(middle);
}

struct wide {
  long before[3];
  long *pointer;
};
OPAQUE long take_copy(struct wide copy) {
  doom();
  return use(copy.pointer);
}
CASE(struct_argument) { take_copy((struct wide){.pointer = doomed = fresh()}); }

struct pair {
  long *first, *second;
};
OPAQUE struct pair make_pair(void) {
  return (struct pair){fresh(), doomed = fresh()};
}
OPAQUE struct pair pass_pair(void) {
  struct pair both = make_pair();
  doom();
  return both;
}
CASE(struct_in_registers) { use(pass_pair().second); }

CASE(variable_length_array) {
  static volatile int length = 9;
  long *slots[length];
  slots[length - 2] = doomed = fresh();
  KEEP(slots);
  doom();
  use(slots[length - 2]);
}

static jmp_buf back;
OPAQUE void doom_and_jump(void) {
  doom();
  longjmp(back, 1);
}
CASE(across_longjmp) {
  long *pointer = doomed = fresh();
  if (setjmp(back) == 0)
    doom_and_jump();
  use(pointer);
}

CASE(page_that_was_read_only) {
  long **page = mmap(NULL, 4096, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  page[7] = doomed = fresh();
  mprotect(page, 4096, PROT_READ);
  release(fresh());
  mprotect(page, 4096, PROT_READ | PROT_WRITE);
  doom();
  use(page[7]);
}

CASE(remapped_page) {
  long **page = mmap(NULL, 8192, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  page[7] = doomed = fresh();
  page = mremap(page, 4096, 1 << 20, MREMAP_MAYMOVE);
  doom();
  use(page[7]);
}

// Enough stores that the index stops listing the object's blocks, then a new
// page.
CASE(popular_object) {
  enum { COUNT = 1 << 15 };
  long **early = calloc(COUNT, sizeof *early),
       **late = calloc(4 * COUNT, sizeof *late);
  doomed = fresh();
  for (int round = 0; round < 4; ++round)
    for (int i = 0; i < COUNT; i += 2)
      ((long *volatile *)early)[i] = doomed;
  late[3 * COUNT] = early[1] = doomed;
  KEEP(early);
  KEEP(late);
  doom();
  CHECK((bits_at(&early[1]) ^ bits_at(&late[3 * COUNT])) == 0);
  use(late[3 * COUNT]);
}

CASE(under_a_tag) {
  long *tagged = (long *)((uintptr_t)(doomed = fresh()) | 1);
  doom();
  use((long *)((uintptr_t)tagged & ~(uintptr_t)7));
}

CASE(unaligned_between_data) {
  static _Alignas(8) char bytes[24];
  doomed = fresh();
  memcpy(bytes + 5, &doomed, sizeof doomed);
  KEEP(bytes);
  ((volatile char *)bytes)[4] = 1;
  ((volatile char *)bytes)[13] = 2;
  doom();
  long *loaded = NULL;
  memcpy(&loaded, bytes + 5, sizeof loaded);
  use(loaded);
}

static void *do_nothing(void *unused) { return unused; }

// Registering the moved slots looks at the old ones, which are gone.
CASE(mapping_moved_among_threads) {
  enum { Size = 1 << 16, Slots = Size / sizeof(long *) };
  const int kind = MAP_PRIVATE | MAP_ANONYMOUS;
  long **old = mmap(NULL, Size, PROT_READ | PROT_WRITE, kind, -1, 0);
  void *place = mmap(NULL, Size, PROT_NONE, kind, -1, 0);
  pthread_t thread;
  pthread_create(&thread, NULL, do_nothing, NULL);
  pthread_join(thread, NULL);
  doomed = fresh();
  for (int i = 0; i < 4; ++i)
    old[i * Slots / 4] = doomed;
  long **moved = mremap(old, Size, Size, MREMAP_MAYMOVE | MREMAP_FIXED, place);
  doom();
  use(moved[3 * Slots / 4]);
}

CASE(discarded_page_that_keeps_its_content) {
  long **page = mmap(NULL, 4096, PROT_READ | PROT_WRITE,
                     MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  *page = doomed = fresh();
  madvise(page, 4096, MADV_DONTNEED);
  doom();
  use(*page);
}
