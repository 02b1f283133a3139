// In prevent mode, no place may hold a usable pointer to a short-lived object
// when its memory is handed out again.
#define _GNU_SOURCE
#include "cases.h"
#include <setjmp.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/time.h>

enum { Size = 200, Rounds = 40, Limit = 100000 };

struct __attribute__((packed)) Straddling {
  char before[4091];
  void *pointer;
};

static void *volatile global;
static _Alignas(4096) struct Straddling across_cards;

OPAQUE void assign(void *place, void *pointer) { *(void **)place = pointer; }
OPAQUE void assign_packed(void *place, void *pointer) {
  ((struct Straddling *)((char *)place - 4091))->pointer = pointer;
}
OPAQUE void copy(void *place, void *pointer) {
  void *volatile source[2] = {NULL, pointer};
  memcpy(place, (void *)&source[1], sizeof pointer);
}

// Inverted, so that it does not pin the object.
OPAQUE uintptr_t plant(void *place, void (*put)(void *, void *)) {
  void *object = malloc(Size);
  const uintptr_t hidden = ~(uintptr_t)object;
  put(place, object);
  free(object);
  return hidden;
}

OPAQUE int is_handed_out(uintptr_t hidden) {
  void *object = malloc(Size);
  const int same = ~(uintptr_t)object == hidden;
  release(object);
  return same;
}

OPAQUE void scrub_stack(void) {
  char below[4096];
  explicit_bzero(below, sizeof below);
}

static void churn(void) {
  for (int turn = 0; turn < Limit / 4; ++turn)
    is_handed_out(0);
}

static int is_checked_at_reuse(void *place, void (*put)(void *, void *)) {
  const uintptr_t hidden = plant(place, put);
  scrub_stack();
  for (int turn = 0; turn < Limit; ++turn) {
    if (is_handed_out(hidden)) {
      CHECK(bits_at(place) >> 63);
      return 1;
    }
  }
  return 0;
}

// The place is reused, so from the second round it has been swept before.
static void check_place(void *place, void (*put)(void *, void *)) {
  int reuses = 0;
  for (int round = 0; round < Rounds; ++round)
    reuses += is_checked_at_reuse(place, put);
  CHECK(reuses > Rounds / 2);
}

CASE(global) { check_place((void *)&global, assign); }
CASE(old_object) { check_place(fresh(), assign); }
CASE(copied) { check_place(fresh(), copy); }
CASE(across_cards) { check_place((char *)&across_cards + 4091, assign_packed); }

CASE(mapping) {
  check_place(mmap(NULL, 4096, PROT_READ | PROT_WRITE,
                   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0),
              assign);
}

// The places lie in many cards, so that ticks come between two of them.
enum { Places = 64, Apart = 512 };
static void *volatile places[Places * Apart];
static volatile int holder;

static void move_backwards(int number) {
  const int next = (holder + Places - 1) % Places;
  places[next * Apart] = places[holder * Apart];
  places[holder * Apart] = NULL;
  holder = next;
}

CASE(moved_by_signals) {
  const struct itimerval often = {{0, 30}, {0, 30}};
  const struct itimerval never = {{0, 0}, {0, 0}};
  signal(SIGALRM, move_backwards);
  for (int round = 0; round < Rounds; ++round) {
    const uintptr_t hidden = plant((void *)&places[holder * Apart], assign);
    scrub_stack();
    setitimer(ITIMER_REAL, &often, NULL);
    int is_reused = 0;
    for (int turn = 0; turn < Limit && !is_reused; ++turn)
      is_reused = is_handed_out(hidden);
    setitimer(ITIMER_REAL, &never, NULL);
    CHECK(!is_reused || bits_at(&places[holder * Apart]) >> 63);
  }
}

// A minor sweep does not read the pointers to it, so it must keep it.
CASE(freed_when_old) {
  global = malloc(Size);
  const uintptr_t hidden = ~(uintptr_t)global;
  churn();
  release(global);
  scrub_stack();
  for (int turn = 0; turn < Limit; ++turn)
    CHECK(!is_handed_out(hidden) || bits_at(&global) >> 63);
}

static sigjmp_buf escape;
static void jump_out(int number) { siglongjmp(escape, 1); }

// The jump can come between any two steps of a store's barrier.
CASE(after_a_jump_out_of_a_store) {
  enum { Cards = 2048 };
  static void *volatile spread[Cards * Apart];
  static volatile int next;
  void *kept = fresh();
  signal(SIGALRM, jump_out);
  for (int i = 0; i < Cards; ++i)
    spread[i * Apart] = kept;
  for (int round = 0; round < Rounds; ++round) {
    churn();
    if (sigsetjmp(escape, 1) == 0) {
      const struct itimerval soon = {{0, 0}, {0, 20 + round % 10}};
      setitimer(ITIMER_REAL, &soon, NULL);
      for (next = 0;; next += next < Cards - 1)
        spread[next * Apart] = kept;
    }
    churn();
    is_checked_at_reuse((void *)&spread[next * Apart], assign);
  }
}
