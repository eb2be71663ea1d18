CFLAGS = -O2 -Wall -Werror -MMD
CXXFLAGS = $(CFLAGS) -fPIC

app: main.o step.o libtwice.so
	$(CC) $(CFLAGS) main.o step.o ./libtwice.so -o $@

libtwice.so: twice.o
	$(CXX) $(CXXFLAGS) -shared $^ -o $@

-include *.d
