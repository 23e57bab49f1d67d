#!/bin/sh
# The shell calculator's ticket, which is right at the first attempt.
. "${0%/*}/steps.sh"
one="sh test/divide.sh" two="sh test/zero.sh" three="sh test/add.sh"

tree -b $branch "$trees/work"
write write-tests 0
tree --detach "$trees/base" "$base"
git -C "$trees/base" checkout -q $branch -- test
judge base "$one" "$two" "$three"

write implement 0
tree --detach "$trees/head" $branch
judge head "$one" "$two" "$three" "$one" "$two" "$three"
judge base "$one" "$two" "$three"
judge head 'for each in test/*.sh; do sh "$each" || exit 1; done'

approve 0
