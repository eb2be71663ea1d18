long random(void) { return 4; }
