// Makes each flush to disk take FLUSH_MICROS longer, as on a disk across a network.
// It is compiled with that constant, and preloaded into a store with LD_PRELOAD.

#define _GNU_SOURCE
#include <errno.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static int slowly(long call, int file) {
  int result = syscall(call, file);
  int error = errno;
  struct timespec left = {FLUSH_MICROS / 1000000, FLUSH_MICROS % 1000000 * 1000L};
  while (nanosleep(&left, &left) != 0) {
    // A signal cut the sleep short, and `left` holds the rest.
  }
  errno = error;
  return result;
}

int fsync(int file) { return slowly(SYS_fsync, file); }

int fdatasync(int file) { return slowly(SYS_fdatasync, file); }
