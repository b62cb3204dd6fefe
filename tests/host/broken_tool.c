/* A library with a misspelt hook and, if UNRESOLVED, a call to a function that exists nowhere. */
void kokkosp_push_region(const char *name) {
    (void)name;
#ifdef UNRESOLVED
    void function_that_exists_nowhere(void);
    function_that_exists_nowhere();
#endif
}
