// Debian's luaconf.h includes this, which its package build would write. It names a search path.
#pragma once

#define DEB_HOST_MULTIARCH "none"
