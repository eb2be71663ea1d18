lib_LTLIBRARIES = libtwice.la
libtwice_la_SOURCES = twice.cpp

bin_PROGRAMS = app
app_SOURCES = main.c step.c
app_LDADD = libtwice.la
