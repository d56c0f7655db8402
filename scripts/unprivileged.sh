#!/usr/bin/env bash
# unprivileged.sh COMMAND...: runs tests so that file permissions bind them, even as root.
set -euo pipefail

# With this, the tests of permissions fail where they would otherwise skip.
export CURSOR_BRIDGE_TEST_PERMISSIONS=required
[ "$(id -u)" = 0 ] || exec "$@"
# Not another user, who might be unable to enter the checkout's folder.
exec setpriv --bounding-set=-dac_override,-dac_read_search --inh-caps=-all "$@"
