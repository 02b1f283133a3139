// expect: clean
// The handler often interrupts a thread that holds one of the heap's locks.
// flags: -pthread
#include "cases.h"
#include <pthread.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

enum { Forks = 100, WordsInPage = 512 };

static void *volatile notes[Forks * WordsInPage];
static void *volatile subject;
static volatile int noted;
static volatile int is_over;

static void take_note(int number) {
  usleep(300);
  notes[noted++ * WordsInPage] = subject;
}

static void *allocate(void *unused) {
  while (!is_over)
    release(malloc(300000));
  return NULL;
}

CASE(and_neither_waits_for_ever) {
  pthread_t worker;
  subject = fresh();
  signal(SIGUSR1, take_note);
  alarm(60);
  pthread_create(&worker, NULL, allocate, NULL);
  for (int i = 0; i < Forks; ++i) {
    usleep(300);
    pthread_kill(worker, SIGUSR1);
    usleep(50);
    if (fork() == 0)
      _exit(0);
    wait(NULL);
  }
  is_over = 1;
  pthread_join(worker, NULL);
}
