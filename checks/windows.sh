#!/usr/bin/env bash
# Cross-builds for Windows on Linux, runs the tests under Wine, makes the archive and does the main jobs with it.
# Usage: checks/windows.sh [tests|archive], by default both.
#
# It needs Debian's wine, wine64 and g++-mingw-w64-x86-64-win32, and `rustup target add x86_64-pc-windows-gnu`. Where
# that cannot be fetched, set RUST_SOURCES to the lib/rustlib/src of conda-forge's rust-src, in the toolchain's version.
set -euo pipefail
cd "$(dirname "$0")/.."
target=x86_64-pc-windows-gnu
kit=$PWD/target/windows-kit
mkdir -p "$kit/lib"

if [ -n "${RUST_SOURCES:-}" ]; then
  export RUSTC_BOOTSTRAP=1 CARGO_UNSTABLE_BUILD_STD=std
  if [ ! -d "$kit/rust" ]; then
    cp -a --reflink=auto "$(rustc --print sysroot)" "$kit/rust"
    ln -sfn "$RUST_SOURCES" "$kit/rust/lib/rustlib/src"
    mkdir -p "$kit/rust/lib/rustlib/$target/lib"
    for part in rsbegin rsend; do
      rustc --target $target --emit=obj -o "$kit/rust/lib/rustlib/$target/lib/$part.o" \
        "$RUST_SOURCES/rust/library/rtstartup/$part.rs"
    done
  fi
  export PATH=$kit/rust/bin:$PATH
fi

# The linker takes the first C++ library that it finds, and Windows has no shared one.
ln -sf "$(x86_64-w64-mingw32-g++ -print-file-name=libstdc++.a)" "$kit/lib"
export CARGO_TARGET_X86_64_PC_WINDOWS_GNU_RUSTFLAGS="-L native=$kit/lib"
export CARGO_TARGET_X86_64_PC_WINDOWS_GNU_RUNNER=wine WINEPREFIX=$kit/wine WINEDEBUG=-all LC_ALL=C.UTF-8

# Wine 8 lacks the library from which Rust takes random numbers.
if [ ! -d "$WINEPREFIX" ]; then
  wineboot --init
  x86_64-w64-mingw32-gcc -shared -x c - -o "$WINEPREFIX/drive_c/windows/system32/bcryptprimitives.dll" -ladvapi32 <<'C'
unsigned char SystemFunction036(void *buffer, unsigned long length);
int ProcessPrng(void *buffer, unsigned long long length) { return SystemFunction036(buffer, length); }
C
fi

if [ "${1:-tests}" = tests ]; then
  cargo test --locked --no-fail-fast --tests --target $target
fi
if [ "${1:-archive}" = archive ]; then
  python3 tools/release.py --target $target --no-wheel
  python3 checks/jobs.py dist/posewright-*-$target.zip
fi
