AC_INIT([app], [1])
AM_INIT_AUTOMAKE([foreign])
AC_PROG_CC
AC_PROG_CXX
LT_INIT
dnl From here on, a probe fails if the compiler prints anything.
AC_LANG_WERROR
AC_RUN_IFELSE([AC_LANG_PROGRAM([[#include <arcprof/arcprof.h>]])], [], [AC_MSG_ERROR([no run])])
AC_CONFIG_FILES([Makefile])
AC_OUTPUT
