// clang-format off
// FPN_NUMBER(name, Field, default, minimum, maximum, help)
// FPN_CHOICE(name, Field, "choice for false, the default", "for true", help)
// FPN_TEXT(name, Field, help)

FPN_NUMBER(help, Help, 0, 0, 1, "Print this list, then run the program.")
FPN_NUMBER(history, History, 0, 0, 1, "Record where objects are allocated and freed, for reports. Slow.")
FPN_NUMBER(symbolize, Symbolize, 1, 0, 1, "Turn addresses in reports into functions and lines.")
FPN_TEXT(symbolizer_path, SymbolizerPath, "The llvm-symbolizer to run.")
FPN_TEXT(log_path, LogPath, "Write to this file, with .PID added, instead of stderr.")
FPN_CHOICE(report_format, JsonReports, "text", "json", "How reports are written.")
FPN_CHOICE(report_name, AsanName, "fpn", "asan", "asan names the tool AddressSanitizer, for parsers that insist on it.")
FPN_NUMBER(exitcode, ExitCode, -1, -1, 255, "Exit with this status after a report; -1 calls abort().")
FPN_NUMBER(stats, Stats, 0, 0, 1, "Print counters at exit.")
FPN_CHOICE(index, RegionIndex, "object", "region", "region is the published index, over the system allocator.")
FPN_NUMBER(region_bits, RegionBits, 18, 8, 32, "N: a region is 2^N bytes (index=region).")
FPN_NUMBER(block_bits, BlockBits, 30, 6, 32, "M: a block is 2^M bytes (index=region).")
FPN_NUMBER(check_last, CheckLast, 3, 1, 16, "C: entries checked before a block is appended (index=region).")
FPN_NUMBER(quarantine_percent, QuarantinePercent, 12, 0, 1000, "Sweep when the quarantine passes this share of the live heap (prevent mode)...")
FPN_NUMBER(quarantine_kb, QuarantineKiB, 256, 0, 1073741824, "...and this many KiB. Minor sweeps count only recently written memory.")
FPN_NUMBER(audit, Audit, 0, 0, 2, "Stop at a prevented use (--fpn-audit builds). 1 also sweeps at every free.")
FPN_NUMBER(seed, Seed, 0, 0, 4294967295, "Seed of the offsets of --fpn-layout=bytes; 0 picks one.")

#undef FPN_NUMBER
#undef FPN_CHOICE
#undef FPN_TEXT
