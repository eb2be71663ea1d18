#include <arcprof/export.h>

int main(void) { return arcprof_export("json", "exported.json"); }
