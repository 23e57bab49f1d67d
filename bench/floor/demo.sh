#!/bin/sh
# The demo's ticket, which takes one correction.
. "${0%/*}/steps.sh"
one="node --test test/compound.test.js" two="node --test test/invalid.test.js" three="node --test test/single.test.js"

tree -b $branch "$trees/work"
write write-tests 0
tree --detach "$trees/base" "$base"
git -C "$trees/base" checkout -q $branch -- test
judge base "$one" "$two" "$three"

write implement 0
tree --detach "$trees/head" $branch
judge head "$one" "$two" "$three" "$one" "$two" "$three"
judge base "$one" "$three"
judge head "node --test"
git -C "$trees/base" reset -q --hard
judge base "node --test"

write implement 1
git -C "$trees/head" checkout -q --detach $branch
judge head "$one" "$two" "$three" "$one" "$two" "$three"
git -C "$trees/base" checkout -q $branch -- test
judge base "$one" "$two" "$three"
judge head "node --test"

approve 1
