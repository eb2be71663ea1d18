// Starts XRay's profiling mode, which no variable can. It writes its profile at exit.
#include <xray/xray_interface.h>
#include <xray/xray_log_interface.h>

#include <cstdlib>

[[clang::xray_never_instrument]] __attribute__((constructor)) static void start_xray() {
  if (__xray_log_select_mode("xray-profiling") != XRAY_REGISTRATION_OK ||
      __xray_log_init_mode("xray-profiling", "") != XRAY_LOG_INITIALIZED ||
      __xray_patch() != SUCCESS) {
    std::abort();
  }
}
