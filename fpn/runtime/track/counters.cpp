#include "track/counters.h"

#include "base/print.h"
#include "track/thread.h"

namespace fpn {
namespace {

void printSum(const char *Name, u64 Counters::*Field) {
  u64 Sum = 0;
  for (const Thread *Each = firstThread(); Each != nullptr; Each = Each->Next)
    Sum += Each->Counts.*Field;
  print("FPN stats: %s=%lu\n", Name, Sum);
}

void printMaximum(const char *Name, u64 Counters::*Field) {
  u64 Maximum = 0;
  for (const Thread *Each = firstThread(); Each != nullptr; Each = Each->Next)
    Maximum = max(Maximum, Each->Counts.*Field);
  print("FPN stats: %s=%lu\n", Name, Maximum);
}

} // namespace

void printCounters() {
  printSum("registrations", &Counters::Registrations);
  // The object index checks its four entries, then its overflow set.
  const long Steps = Settings.RegionIndex ? Settings.CheckLast : 5;
  for (long Step = 0; Step < Steps; ++Step) {
    u64 Sum = 0;
    for (const Thread *Each = firstThread(); Each != nullptr; Each = Each->Next)
      Sum += Each->Counts.Hits[Step];
    print("FPN stats: hits_step_%ld=%lu\n", Step + 1, Sum);
  }
  printSum("words_scanned", &Counters::WordsScanned);
  printSum("frees", &Counters::Frees);
  printSum("ticks_allocation", &Counters::AllocationTicks);
  printSum("ticks_registration", &Counters::RegistrationTicks);
  printSum("ticks_nullification", &Counters::NullificationTicks);
  printSum("sweeps", &Counters::Sweeps);
  printSum("minor_sweeps", &Counters::MinorSweeps);
  printMaximum("longest_sweep_us", &Counters::LongestSweepMicroseconds);
  printMaximum("longest_pause_us", &Counters::LongestPauseMicroseconds);
}

} // namespace fpn
