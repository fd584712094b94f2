# Lets the products link while some folders are still empty.
target_link_options(cruller PRIVATE -Wl,--unresolved-symbols=ignore-all)
target_link_options(cruller_library INTERFACE -Wl,--allow-shlib-undefined)
