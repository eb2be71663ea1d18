#define BOOST_TEST_MODULE arcprof_runtime
#include <boost/test/unit_test.hpp>
#include <cstdlib>
#include <filesystem>
#include <stdexcept>
#include <string>

#include "runtime/base/clock.h"
#include "runtime/base/settings.h"
#include "runtime/modules/objects.h"
#include "runtime/tree/invariants.h"

namespace arcprof::runtime {
namespace {

// Makes the one profile that all the tests add to. Nothing samples, and no hook runs.
class Recording {
 public:
  Recording() : folder_(std::filesystem::temp_directory_path() / "arcprof-XXXXXX") {
    if (mkdtemp(folder_.data()) == nullptr || !map_fork_wiped_page())
      throw std::runtime_error("cannot set up the runtime");
    settings.folder = folder_.c_str();
    invariants_are_checked = true;
    find_fixed_objects();
    choose_clock();
    if (!create_profile(GlobalLock(), /*paused=*/false))
      throw std::runtime_error("cannot make a profile");
  }

  ~Recording() {
    std::error_code ignored;
    std::filesystem::remove_all(folder_, ignored);
  }

  Recording(const Recording&) = delete;
  Recording& operator=(const Recording&) = delete;

 private:
  std::string folder_;
};

BOOST_TEST_GLOBAL_FIXTURE(Recording);

}  // namespace
}  // namespace arcprof::runtime
