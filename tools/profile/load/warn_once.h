// Warnings that many threads or processes of one profile may raise alike.
#pragma once

#include <string>

#include "tools/profile/model/profile.h"

namespace arcprof::profile {

void warn_once(Profile& profile, const std::string& text);

// As warn_once. The name of the program that was read last takes the place of {} in `text`.
void warn_once_of_program(Profile& profile, const char* text);

}  // namespace arcprof::profile
