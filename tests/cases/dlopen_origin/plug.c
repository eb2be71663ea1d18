int plug_run(int n) { return n + 1; }
