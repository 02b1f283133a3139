"""What correct programs do that a defence could disturb. Those with `$bug` end in a planted one."""

from fpn_fuzz.generator.phrases import Phrase, cxx

_ONE_BASED = """static int *volatile bases[6];
int *arrays[6], below = $number % 7 + 1;
for (int i = 0; i < 6; i++) {
  fill(arrays[i] = (int *)malloc(SIZE), 3);
  bases[i] = arrays[i] - below;
}
for (int i = 0; i < 6; i += 2) free(arrays[i]);
for (int i = 1; i < 6; i += 2) { mix(bases[i][below]); free(arrays[i]); }"""

_TAGS = """static void *volatile tagged;
uintptr_t tag = $number % 2 ? (uintptr_t)1 << 63 : (uintptr_t)5 << 48;
int *plain = (int *)calloc(4, sizeof(int));
tagged = (void *)((uintptr_t)plain | tag);
churn(4);
mix(((uintptr_t)tagged & tag) != 0);
mix(tagged == (void *)plain);
tagged = (char *)tagged + 4;
mix(((uintptr_t)tagged & tag) != 0);
mix(*(int *)((uintptr_t)tagged & ~tag));"""

_POINTER_TRICKS = {
    # An address that a base has strayed to is never nullified, so no other object may have it.
    "one_based": Phrase(_ONE_BASED.replace("SIZE", "12"), is_limit=True),
    "one_based_apart": Phrase(_ONE_BASED.replace("SIZE", "50000")),
    # FPN takes a nullified pointer to an address that was once tagged for the program's own.
    "tags": Phrase(f"{_TAGS}\nfree(plain);", is_limit=True),
    "lasting_tags": Phrase(_TAGS),
    "relocation": Phrase(
        """static char *volatile cursor;
char *old = (char *)calloc(20, 1);
cursor = old + $number % 20;
char *grown = (char *)realloc(old, 5000);
cursor += grown - old;
mix(*cursor);
free(grown);"""
    ),
    "offsets": Phrase(
        """static volatile uintptr_t handle;
int *p = (int *)calloc(2, sizeof(int));
handle = (uintptr_t)p;
churn(2);
mix(*(int *)handle);
free(p);
mix((int *)handle == p);
mix(handle == (uintptr_t)p);"""
    ),
    "pool": Phrase(
        """static int *volatile members[4];
int *pool = (int *)calloc(16, sizeof(int));
for (int i = 0; i < 4; i++) members[i] = pool + 4 * i;
int *again = (int *)fpn_pool_free(members[$number % 4], 16);
again[1] = 5;
mix(*members[($number + 1) % 4] + pool[$number % 4 * 4 + 1]);
fpn_untrack((const void *)members, sizeof members);
free(pool);""",
        headers="fpn/fpn.h",
    ),
}

_ALLOCATION = {
    "refusals": Phrase(
        """volatile size_t huge = SIZE_MAX / 2 + 2;
void *out = NULL, *volatile results[] = {
    calloc(huge, 2), malloc(huge), malloc(huge >> 17), reallocarray(NULL, huge, 2),
    pvalloc(-huge * 2), realloc(malloc(9), 0)};
for (int i = 0; i < 6; i++) mix(results[i] == NULL);
mix(posix_memalign(&out, opaque(24), 8));
mix(posix_memalign(&out, 64, huge));
char *page = (char *)pvalloc($number + 1);
mix((uintptr_t)page % 4096);
mix(malloc_usable_size(page) >= 4096);
free(page);
if ($bug) { mix(page[0]); survived(); }""",
        headers="malloc.h",
    ),
    "large_heap": Phrase(
        """int count = 3000 + $number * 8, *shared = (int *)calloc(1, 5 << 20);
int ***table = (int ***)calloc(1, 5 << 20);
for (int i = 0; i < count; i++) *(table[i] = (int **)malloc(8 + i % 3 * 100)) = shared;
for (int i = 0; i < count; i += 2) free(table[i]);
for (int i = 1; i < count; i += 2) mix(**table[i]);
free(shared);
if ($bug) { mix(**table[count / 4 * 2 + 1]); survived(); }
for (int i = 1; i < count; i += 2) free(table[i]);
free(table);"""
    ),
    "new_handler": cxx(
        """#if !__has_feature(address_sanitizer)
volatile size_t huge = SIZE_MAX / 4;
std::set_new_handler([] { std::set_new_handler(nullptr); });
try { touch(operator new(huge)); abort(); } catch (std::bad_alloc &) {}
if (operator new[](huge, std::align_val_t(64), std::nothrow)) abort();
#endif""",
        headers="new",
    ),
}

_SIGNALS = {
    "guard_page": Phrase(
        """struct sigaction wanted = {0}, before, seen;
int *kept = (int *)calloc(1, sizeof *kept);
void *page = mmap(NULL, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
wanted.sa_handler = on_guard;
wanted.sa_flags = $number % 2 ? SA_RESETHAND : 0;
sigfillset(&wanted.sa_mask);
sigaction(SIGSEGV, &wanted, &before);
sigaction(SIGSEGV, NULL, &seen);
mix(seen.sa_handler == on_guard && sigismember(&seen.sa_mask, SIGBUS));
if (!sigsetjmp(guard_exit, 1)) mix(*(volatile int *)page);
mix(*kept);
free(kept);
if ($bug) { mix(*kept); survived(); }
sigaction(SIGSEGV, &before, NULL);
munmap(page, 4096);""",
        "static sigjmp_buf guard_exit;\n"
        "static void on_guard(int number) { siglongjmp(guard_exit, 1); }",
        "setjmp.h signal.h sys/mman.h",
    ),
    "blocked_signals": Phrase(
        """sigset_t all, before, seen;
int *kept = (int *)calloc(1, sizeof *kept);
sigfillset(&all);
mix(sigprocmask(opaque(99), &all, NULL));
pthread_sigmask(SIG_BLOCK, &all, &before);
sigprocmask(SIG_BLOCK, NULL, &seen);
mix(sigismember(&seen, SIGSEGV));
free(kept);
if ($bug) { mix(*kept); survived(); }
sigprocmask(SIG_UNBLOCK, &all, NULL);
sigprocmask(SIG_SETMASK, &before, NULL);""",
        headers="signal.h",
    ),
    "crashing_child": Phrase(
        """int status = 0;
if (fork() == 0) {
  prctl(PR_SET_DUMPABLE, 0);
  __sysv_signal(SIGSEGV, $number % 2 ? SIG_IGN : SIG_DFL);
  if ($number % 4 < 2) raise(SIGSEGV);
  _exit(*(volatile int *)((uintptr_t)opaque(8) << ($number % 8 < 4 ? 0 : 56)));
}
wait(&status);
mix(WTERMSIG(status));""",
        headers="signal.h sys/prctl.h sys/wait.h unistd.h",
    ),
    "timer": Phrase(
        """struct itimerval often = {{0, 60}, {0, 60}}, never = {{0, 0}, {0, 0}};
ticked = (int *)calloc(1, sizeof(int));
ticks = 0;
signal(SIGALRM, on_tick);
setitimer(ITIMER_REAL, &often, NULL);
while (ticks < 64) churn($number % 50 + 1);
setitimer(ITIMER_REAL, &never, NULL);
free(ticked);
if ($bug) { mix(*tick_copies[$number % 64 * 8]); survived(); }""",
        """static int *volatile ticked, *volatile tick_copies[512];
static volatile int ticks;
static void on_tick(int number) {
  if (ticks < 64) tick_copies[ticks * 8] = ticked, ticks = ticks + 1;
}""",
        "signal.h sys/time.h",
    ),
}

_THREADS = {
    "workers": Phrase(
        """thrd_t workers[3];
#if !__has_feature(address_sanitizer)
for (int i = 0; i < 3; i++) thrd_create(&workers[i], exchange_work, NULL);
for (int i = 0; i < 3; i++) thrd_join(workers[i], NULL);
#endif""",
        """static int *trays[64];
static int exchange_work(void *unused) {
  for (int i = 0; i < 4000; i++) {
    int *made = (int *)malloc(4 + i % 5 * 200);
    *made = 7;
    int *taken = __atomic_exchange_n(&trays[i % 8 * 8], made, __ATOMIC_SEQ_CST);
    if (taken && *taken != 7) abort();
    free(taken);
  }
  return 0;
}""",
        "threads.h",
    ),
    "waiting_thread": Phrase(
        """pthread_t waiter;
char ready;
int *lent = (int *)calloc(1, sizeof *lent);
mix(pipe(wake) + pipe(awake));
pthread_create(&waiter, NULL, wait_then_use, lent);
mix(read(awake[0], &ready, 1));
free(lent);
for (int i = 0; i < 30; i++) churn(3000);
if ($bug) { mix(write(wake[1], "u", 1)); pthread_join(waiter, NULL); survived(); }
if ($number % 2) pthread_cancel(waiter); else mix(write(wake[1], "-", 1));
pthread_join(waiter, NULL);
for (int i = 0; i < 2; i++) close(wake[i]), close(awake[i]);""",
        """static int wake[2], awake[2];
static void *wait_then_use(void *lent) {
  char order = 0;
  if (write(awake[1], "", 1) == 1 && read(wake[0], &order, 1) == 1 && order == 'u')
    mix(*(int *)lent);
  return NULL;
}""",
        "pthread.h unistd.h",
    ),
    "late_destructor": Phrase(
        """pthread_t owner;
pthread_key_create(&late_key, late_drop);
pthread_create(&owner, NULL, set_late, NULL);
pthread_join(owner, NULL);
pthread_key_delete(late_key);""",
        """static pthread_key_t late_key;
static void late_drop(void *value) {
  int *rounds = (int *)value;
  churn(3);
  if (++*rounds < 4) pthread_setspecific(late_key, rounds); else free(rounds);
}
static void *set_late(void *unused) {
  pthread_setspecific(late_key, calloc(1, sizeof(int)));
  return NULL;
}""",
        "pthread.h",
    ),
    "deep_coroutine": Phrase(
        """char *stack = (char *)malloc(1 << 18);
lent_deep = (int *)calloc(1, sizeof(int));
deep_uses = 0;
getcontext(&deep_inside);
deep_inside.uc_stack.ss_sp = stack;
deep_inside.uc_stack.ss_size = 1 << 18;
makecontext(&deep_inside, deep_start, 0);
swapcontext(&deep_outside, &deep_inside);
free(lent_deep);
for (int i = 0; i < 12; i++) churn(3000);
if ($bug) { deep_uses = 1; swapcontext(&deep_outside, &deep_inside); survived(); }
if ($number % 2) swapcontext(&deep_outside, &deep_inside);
free(stack);""",
        """static ucontext_t deep_inside, deep_outside;
static int *lent_deep, deep_uses;
NOINLINE void deep_wait(int *p, int depth) {
  if (depth == 0) swapcontext(&deep_inside, &deep_outside); else deep_wait(p, depth - 1);
  if (deep_uses && depth == 40) mix(*p);
}
static void deep_start(void) { deep_wait(lent_deep, opaque(60)); setcontext(&deep_outside); }""",
        "ucontext.h",
    ),
}

_SYSTEM = {
    "shared_memory": Phrase(
        """int id = shmget(IPC_PRIVATE, 4096, 0600), *kept = (int *)calloc(1, sizeof *kept);
int **segment = (int **)shmat(id, NULL, 0);
int **pages = (int **)mmap(NULL, 8192, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
shmctl(id, IPC_RMID, NULL);
pages = (int **)mremap(pages, 8192, 4096, 0);
*segment = *pages = kept;
if (fork() == 0) { free(kept); fpn_sweep(); _exit(0); }
wait(NULL);
mix(**segment + **pages);
shmdt(segment);
munmap(pages, 4096);
free(kept);""",
        headers="fpn/fpn.h sys/mman.h sys/shm.h sys/wait.h unistd.h",
    ),
    "plugin": Phrase(
        """int *kept = (int *)calloc(1, sizeof *kept);
void *library = dlopen("libresolv.so.2", RTLD_NOW);
if (library) dlclose(library);
mix(*kept);
free(kept);
if ($bug) { mix(*kept); survived(); }""",
        headers="dlfcn.h",
    ),
    "gathered_write": Phrase(
        """int ends[2];
struct iovec parts[] = {{calloc(4, 1), 4}, {calloc(4, 1), 4}};
struct msghdr message = {0};
message.msg_iov = parts;
message.msg_iovlen = 2;
mix(socketpair(AF_UNIX, SOCK_STREAM, 0, ends));
mix(sendmsg(ends[0], &message, 0));
mix(readv(ends[1], parts, 2));
mix(syscall(SYS_write, ends[0], parts[0].iov_base, 4));
free(parts[1].iov_base);
if ($bug) {
  mix($number % 2 ? writev(ends[0], parts, 2) : sendmsg(ends[0], &message, 0));
  survived();
}
free(parts[0].iov_base);
close(ends[0]);
close(ends[1]);""",
        headers="sys/socket.h sys/syscall.h sys/uio.h unistd.h",
        unaudited=True,
    ),
}

HABITS = {**_POINTER_TRICKS, **_ALLOCATION, **_SIGNALS, **_THREADS, **_SYSTEM}
