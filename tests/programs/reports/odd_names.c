// Names that would break an output if it took them for anything but text.
static volatile int sink;

#define FUNCTION(name, symbol)     \
  void name(void) __asm__(symbol); \
  __attribute__((noinline)) void name(void) { sink++; }

FUNCTION(newline, "line\nfn=forged")
FUNCTION(escape, "red\033[31m\f")
FUNCTION(numbered, "(1) numbered")
FUNCTION(markup, "<b>bold</b> & {}")
FUNCTION(invalid, "latin\xe9")
FUNCTION(cycle, "fake <cycle 7>")

int main(void) {
  newline();
  escape();
  numbered();
  markup();
  invalid();
  cycle();
  return 0;
}
