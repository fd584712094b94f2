# The checker's loops over lanes are written for the C compiler to vectorise.
cruller_sources(check_sources check)
target_sources(cruller_core PRIVATE ${check_sources})
if(NOT CRULLER_SANITIZE)
    set_source_files_properties(${check_sources} PROPERTIES
        COMPILE_OPTIONS "-O3;-fno-math-errno;-fno-trapping-math")
endif()
