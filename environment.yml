# All that `pip install .` needs, without root: see docs/install.md.
name: fieldmark
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - pip

  - binutils
  - cmake>=3.25
  - cxx-compiler
  - make
  - ninja
  - nodejs>=18.18
  - pkg-config

  - cairo
  - cli11
  - cpp-httplib
  - eigen=3.4
  - expat  # cairo's pkg-config file asks for it.
  - fmt=10
  - gdk-pixbuf
  - glib
  - gmock
  - libboost-devel
  - libcurl
  - libprotobuf
  - libsentencepiece
  - libsqlite
  - libvips
  - nlohmann_json
  - onednn=*=omp*
  - openssl
  - uchardet
  - zlib
