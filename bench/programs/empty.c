// Shows the cost of starting and ending a profiled process.
int main(void) { return 0; }
