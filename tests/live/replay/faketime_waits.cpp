// Preloaded into sjpd on a sped-up cluster. libfaketime 0.9.10 speeds the monotonic clock up, but
// passes pthread_cond_clockwait's deadline to the kernel as it is, so no timer would ever fire.
#include <dlfcn.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <ctime>

namespace {

double seconds_of(const timespec& time) {
  return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec) / 1e9;
}

/// From `FAKETIME`, such as `+0 x30`.
double clock_speed() {
  const char* const setting = std::getenv("FAKETIME");
  const char* const factor = setting != nullptr ? std::strchr(setting, 'x') : nullptr;
  return factor != nullptr ? std::strtod(factor + 1, nullptr) : 1;
}

}  // namespace

extern "C" __attribute__((visibility("default"))) int pthread_cond_clockwait(
    pthread_cond_t* condition, pthread_mutex_t* mutex, clockid_t clock, const timespec* deadline) {
  static const auto wait = reinterpret_cast<decltype(&pthread_cond_clockwait)>(
      dlsym(RTLD_NEXT, "pthread_cond_clockwait"));
  static const double speed = clock_speed();
  timespec faked{};
  timespec real{};
  clock_gettime(clock, &faked);
  syscall(SYS_clock_gettime, clock, &real);
  const double left_s = std::max(seconds_of(*deadline) - seconds_of(faked), 0.0) / speed;
  const double until_s = seconds_of(real) + left_s;
  real.tv_sec = static_cast<time_t>(until_s);
  real.tv_nsec = static_cast<long>((until_s - static_cast<double>(real.tv_sec)) * 1e9);
  return wait(condition, mutex, clock, &real);
}
