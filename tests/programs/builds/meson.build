project('app', 'c', 'cpp', default_options: ['werror=true'])
assert(meson.get_compiler('c').run('int main(void) { return 0; }').returncode() == 0)
executable('app', 'main.c', 'step.c', link_with: shared_library('twice', 'twice.cpp'))
