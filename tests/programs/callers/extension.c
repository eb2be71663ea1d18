/* A Python extension: spin(n) computes for a while. */
#include <Python.h>

static volatile double sink;

static PyObject* spin(PyObject* module, PyObject* turns) {
  (void)module;
  for (long left = PyLong_AsLong(turns); left > 0; left--) sink += (double)left;
  Py_RETURN_NONE;
}

static PyMethodDef methods[] = {{"spin", spin, METH_O, NULL}, {NULL, NULL, 0, NULL}};
static struct PyModuleDef definition = {
    .m_base = PyModuleDef_HEAD_INIT, .m_name = "extension", .m_size = -1, .m_methods = methods};

/* NOLINTNEXTLINE(readability-identifier-naming): Python looks for this name */
PyMODINIT_FUNC PyInit_extension(void) { return PyModule_Create(&definition); }
