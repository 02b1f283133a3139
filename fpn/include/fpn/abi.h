/* All that the pass, the runtime and debuggers share. */
#ifndef FPN_ABI_H
#define FPN_ABI_H

#include <stdint.h>

#define FPN_NULLIFIED_BIT 0x8000000000000000ULL

/* Status table. The GS segment base points at one byte per 8-byte word of the
 * address space, so instrumented code needs no register and no fixed address
 * to reach it. A pointer's byte is that of the word that holds its *top* byte,
 * the only byte that FPN ever changes. Zero means "no pointer". */
#define FPN_STATUS_SHIFT 3
#define FPN_GS_ADDRESS_SPACE 256

/* The low bits of a status are its pointer's address modulo 8. */
#define FPN_STATUS_MISALIGNMENT 7

/* Just below the table. A value V may point into the heap when
 * V - HeapBegin < HeapSize. Storing it needs no call if the slot's status
 * already equals the byte Settled. */
#define FPN_GS_HEAP_BEGIN (-8)
#define FPN_GS_HEAP_SIZE (-16)
#define FPN_GS_SETTLED (-24)
/* A stale status is harmless under a whole word that is no heap address, so a
 * store of V looks at the status only if V - HeapBegin <= WatchSize. While a
 * pointer straddles two words the rule fails, and WatchSize is ~0. Otherwise
 * the heap's bounds are multiples of 2^32, and at least 2^40. */
#define FPN_GS_WATCH_SIZE (-32)

/* Root stack: per thread, copies of the pointers that frames hold in registers
 * across calls. A free ORs FPN_ROOT_MARK into a copy and raises Attention. The
 * copies are advice only: a frame nullifies its register when the slot equals
 * the register plus the mark, so a slot that a foreign context switch has
 * overwritten can cost a detection but cannot corrupt a value. */
#define FPN_ROOT_MARK 0xC000000000000000ULL
/* Top has this bit while it is inside a root stack. */
#define FPN_ROOT_WINDOW 0x4000000ULL
#define FPN_MAX_FRAME_ROOTS 4096

struct FpnRootCursor {
  uintptr_t Top;
  /* A frame whose first slot is below this must call __fpn_refresh_roots. */
  uintptr_t Attention;
};

/* Objects compiled for prevent mode refer to this symbol, so that the linker's
 * message explains a mix of modes. */
#define FPN_PREVENT_SYMBOL                                                     \
  "__fpn_link_with_fpn_mode_prevent_since_this_object_was_compiled_with_it"

/* __fpn_debug_info, which every FPN executable exports. */
#define FPN_DEBUG_INFO_VERSION 1
#define FPN_STOP_USE_AFTER_FREE 1
#define FPN_STOP_DOUBLE_FREE 2
#define FPN_STOP_INVALID_FREE 3

struct FpnDebugInfo {
  uint32_t Version;
  /* Zero until the runtime stops the program, then FPN_STOP_*. */
  uint32_t StopKind;
  uint64_t StopAddress;
  /* The original of every nullified pointer lies in this range. */
  uint64_t HeapBegin;
  uint64_t HeapEnd;
};

#endif
