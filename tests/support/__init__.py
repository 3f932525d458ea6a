"""What the Python tests share.

command    run wheelseal, and read its report
compilers  make libraries, programs and extension modules for several machines
judges     ask pip, uv, installer, Python, the loader and readelf
programs   run anything else
sdists     make an sdist
tiers      tell the core tests from the rest
wheels     make a wheel, read one, and change one by hand
"""
