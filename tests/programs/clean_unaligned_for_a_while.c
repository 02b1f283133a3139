// expect: clean
// not: region bytes
// Every store of data calls the runtime while an unaligned pointer exists.
// flags: -pthread -fno-strict-aliasing
#include "cases.h"
#include <fpn/abi.h>
#include <pthread.h>

struct __attribute__((packed)) Event {
  uint32_t kind;
  void *data;
};

static int watches_all(void) {
  return *(const volatile uint64_t __seg_gs *)FPN_GS_WATCH_SIZE == UINT64_MAX;
}

OPAQUE void store_data(void) {
  volatile long *word = fresh();
  for (long i = 0; i < 2000; ++i)
    *word = i;
  release((void *)word);
}

OPAQUE void submit(void *data) {
  struct Event event = {1, data};
  KEEP(&event);
  CHECK(watches_all());
}

// Under the relaxed rule, neither word's store would look at the status.
OPAQUE void rebuild_as_data_and_free(volatile uint64_t *words) {
  long *object = fresh();
  const uint64_t address = (uintptr_t)object;
  ((volatile struct Event *)words)->data = object;
  store_data();
  words[0] = address << 32;
  KEEP(words);
  words[1] = address >> 32;
  release(object);
  CHECK(words[1] == address >> 32);
}

CASE(ends_with_the_last_one) {
  for (int round = 0; round < 3; ++round) {
    submit(fresh());
    store_data();
    CHECK(!watches_all());
  }
}

CASE(lasts_while_one_is_left) {
  static uint64_t words[2];
  for (int round = 0; round < 3; ++round) {
    submit(fresh());
    rebuild_as_data_and_free(words);
    store_data();
  }
}

CASE(lasts_with_too_many_to_list) {
  static uint64_t words[200][2];
  for (int i = 0; i < 200; ++i)
    rebuild_as_data_and_free(words[i]);
}

static void *come_and_go(void *unused) {
  uint64_t words[2];
  for (int round = 0; round < 3000; ++round) {
    rebuild_as_data_and_free(words);
    store_data();
  }
  return NULL;
}

CASE(among_threads) {
  pthread_t other;
  pthread_create(&other, NULL, come_and_go, NULL);
  come_and_go(NULL);
  pthread_join(other, NULL);
}
