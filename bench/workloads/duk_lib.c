// The Duktape JavaScript interpreter, from the source that duktape-dev ships.
#include <duktape.c>  // NOLINT(bugprone-suspicious-include)
