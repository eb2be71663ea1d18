extern "C" int foo();
// Only some of the test's projects have this one.
extern "C" __attribute__((weak)) int bar();

int main() { return foo() + (bar != nullptr ? bar() : 0); }
