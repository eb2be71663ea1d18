int vendor_pack(int value) { return value + 1; }
int vendor_unpack(int value) { return value - 1; }
