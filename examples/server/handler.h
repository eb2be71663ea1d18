// What the server asks of a plugin.
#ifndef HANDLER_H
#define HANDLER_H

// Answers the request "NAME NUMBER" that has the plugin's name.
long handle(long number);

#endif
