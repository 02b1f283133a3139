// Threads take turns, so that the model stays exact. Only raceStep has two run
// at once, in ways whose outcome is the same in every order.
#include "steps.h"

#include <atomic>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <string_view>
#include <sys/wait.h>
#include <unistd.h>

namespace heap_model {
namespace {

pthread_t start(void *(*Body)(void *)) {
  pthread_t Thread;
  if (pthread_create(&Thread, nullptr, Body, nullptr) != 0)
    model::reportFalsePositive("a thread did not start");
  return Thread;
}

void await(sem_t &Signal) {
  while (sem_wait(&Signal) != 0)
    ;
}

/// A thread that stays alive between its tasks, with whatever it has pending.
struct {
  pthread_t Thread;
  bool Running;
  sem_t Go;
  sem_t Done;
  void (*Task)();
} Helper;

void giveToHelper(void (*Task)()) {
  if (!Helper.Running) {
    sem_init(&Helper.Go, 0, 0);
    sem_init(&Helper.Done, 0, 0);
    Helper.Running = true;
    Helper.Thread = start([](void *) -> void * {
      for (await(Helper.Go); Helper.Task != nullptr; await(Helper.Go)) {
        Helper.Task();
        sem_post(&Helper.Done);
      }
      return nullptr;
    });
  }
  Helper.Task = Task;
  sem_post(&Helper.Go);
}

constexpr size_t RacedSlots = 32;
struct {
  void **Slots;
  void *Survivor;
  std::atomic<bool> Started;
  std::atomic<bool> Over;
} Race;

/// A free must not put back, or nullify, a pointer that is being replaced.
void replacePointers() {
  Race.Started = true;
  for (size_t I = 0; I < RacedSlots; ++I)
    PointerStores[3].Run(Race.Slots + I, Race.Survivor);
}

/// A pointer must not escape a sweep by moving behind it.
void movePointers() {
  Race.Started = true;
  for (int Round = 0; Round < 200 && !Race.Over; ++Round)
    for (size_t I = 0; I < 2 * RacedSlots; ++I)
      swapPointers(Race.Slots, Race.Slots + RacedSlots - 1);
}

} // namespace

void becomeThreaded() {
  pthread_join(start([](void *) -> void * { return nullptr; }), nullptr);
}

void threadStep() {
  model::describeStep("new thread");
  const pthread_t Thread = start([](void *) -> void * {
    const std::span<Byte> Own = threadLocalBytes();
    if (Area *Watched = model::open("thread-local", Own.data(), Own.size())) {
      fillWithDecoys(whole(*Watched));
      runSteps();
      model::check();
      Watched->Open = false;
    }
    if (takeByte() % 2 != 0)
      pthread_exit(nullptr);
    return nullptr;
  });
  pthread_join(Thread, nullptr);
}

void helperStep() {
  model::describeStep("on another thread:");
  giveToHelper(runSimpleStep);
  await(Helper.Done);
}

void raceStep() {
  const Pointer Victim = takePointer();
  const Pointer Survivor = takePointer();
  const bool Moves =
      takeByte() % 2 != 0 && model::promise() == Promise::BeforeReuse;
  if (Victim.Target == Survivor.Target)
    return;
  const Place Slots = {model::areas().data(), 0, RacedSlots * sizeof(void *)};
  model::describeStep(Moves ? "race of moves" : "race of stores", Slots,
                      Victim.Target);
  Race.Slots = reinterpret_cast<void **>(Slots.address());
  Race.Survivor = Survivor.Value;
  Race.Started = Race.Over = false;
  for (size_t I = 0; I < RacedSlots; ++I) {
    const Pointer Initial = Moves && I != 0 ? Survivor : Victim;
    const Pointer Final = Moves ? Initial : Survivor;
    PointerStores[0].Run(Race.Slots + I, Initial.Value);
    model::wrotePointer(Slots.part(I * 8, 8), Final.Value, Final.Target);
  }
  Slots.In->Hidden = true;
  giveToHelper(Moves ? movePointers : replacePointers);
  while (!Race.Started)
    sched_yield();
  releaseObject(Victim.Target);
  sweep();
  Race.Over = true;
  await(Helper.Done);
  Slots.In->Hidden = false;
  model::check();
}

/// The child frees everything, and must find the promise kept.
static void forkStep() {
  model::describeStep("fork");
  const pid_t Child = fork();
  if (Child == 0) {
    // The other threads are gone, and their stacks and variables with them.
    for (Area &Each : model::areas())
      if (Each.Open && Each.Kind != std::string_view("heap") &&
          Each.Kind != std::string_view("global"))
        model::doubt(whole(Each));
    releaseAllObjects();
    _exit(0);
  }
  int Status = 0;
  while (Child > 0 && waitpid(Child, &Status, 0) < 0)
    ;
  if (Status != 0)
    model::reportFalsePositive("a forked child failed");
}

/// Forks are slow, and frees on another thread are otherwise rare.
void freeElsewhereOrForkStep() {
  if (takeByte() >= 224)
    return forkStep();
  giveToHelper(freeStep);
  await(Helper.Done);
}

void stopHelper() {
  if (!Helper.Running)
    return;
  giveToHelper(nullptr);
  pthread_join(Helper.Thread, nullptr);
  Helper.Running = false;
}

} // namespace heap_model
