// A table of counters by name.
#ifndef TABLE_H
#define TABLE_H

// Adds one to the name's counter, and returns the new count.
long count_name(const char* name);

#endif
