#!/bin/bash
# Usage: debugger.sh OXIDE. Stops in one thread of a kernel, and reads its variables.
set -euo pipefail
cd "$(dirname "$0")"
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT

line=$(grep -n '// break' debugged.cu | cut -d: -f1)
"$1" debug --cpu debugged.cu -o "$folder/program" > "$folder/log" 2>&1 <<END || true
break debugged.cu:$line if t == 5 && blockIdx.x == 1
run
info args
info locals
END
cat "$folder/log"
for expected in 'scale = 3' 'length_ = 16' 'scaled = 15' '{0, 3, 6, 9, 12, 15, 18, 21}' 'threadIdx = {x = 5, y = 0, z = 0}'; do
  grep -qF "$expected" "$folder/log" || { echo "gdb did not show: $expected"; exit 1; }
done
