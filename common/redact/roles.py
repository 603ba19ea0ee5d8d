"""Commands that store a secret or log in with one, and where each takes it.

Those that say so in their own words (`secret set`, `login`, `config set token`) need no line here.
"""

from __future__ import annotations

from .names import has_hint

# A program, the words that must follow it, and after the colon where its secrets are:
#   <      its input
#   -p     that option's value;  -p+ only if it is attached;  -p% what follows the % or : in it
#   2      its last operand, if it has at least that many
#   *      any operand that looks random, as with a number
#   /  :   what follows that sign in USER/PASSWORD or USER:PASSWORD
#   =      the value of each NAME=VALUE
#   word>  the operand after that word
_TABLE = """
chpasswd|adduser|passwd|smbpasswd|vncpasswd|kinit|cryptsetup|su|unix_chkpwd|ssh-add|saslpasswd2|gnome-keyring-daemon: <
useradd|usermod|groupadd: -p
htpasswd: <
htpasswd -*b*: 2
mkpasswd: < 1
openssl passwd: < 1
openssl enc|aes-*: -k -K
mosquitto_passwd -b: 3
mosquitto_pub|mosquitto_sub: -P
caddy hash-password: < -p --plaintext
sshpass: < -p
plink|pscp|psftp: -pw
ssh-keygen: -N -P
x11vnc -storepasswd: -storepasswd
xfreerdp: /p:+
rdesktop: -p
ipmitool: -P
smbclient|rpcclient|smbget: -U% --user%
lftp: -u%
http|https|xh: -a%
ldapsearch|ldapadd|ldapmodify|ldapdelete|ldapwhoami: -w
ldappasswd: -w -s -a
slappasswd: -s
snmpwalk|snmpget|snmpset: -c -A -X
openconnect: <
mysql|mysqladmin|mariadb-admin: -p+
mysqladmin|mariadb-admin: password>
mysql_config_editor: <
createuser -P|--pwprompt: <
psql|pg_dump -W: <
mongo|cqlsh|cypher-shell|couchbase-cli|influx: -p
influx: -t
redis-cli|valkey-cli: -a auth>
sqlcmd|bcp|osql|isql: -P
sqlplus|expdp|impdp|rman: /
neo4j-admin set-initial-password: 1
rabbitmqctl add_user|change_password|authenticate_user: < 2
rabbitmqadmin: -p
mc alias set: 4
mc user add: 3
etcdctl: --user%
wpa_passphrase: < 2
nmcli: password> wifi-sec.psk> 802-11-wireless-security.psk> 802-1x.password> vpn.secrets>
iwconfig: key>
networksetup -setairportnetwork: 3
security add-generic-password|add-internet-password: -w -X
security unlock-keychain|create-keychain|set-keychain-password: -p -o
security import: -P
security set-key-partition-list: -k
dscl -passwd|-authonly: 2
net user: 2
cmdkey: /pass:+
convertto-securestring: < -String 1
secret-tool store: <
keyring set: <
keyctl padd: <
keyctl add: *
systemd-creds encrypt: <
pass|gopass insert: <
op item create|edit: < =
bw unlock: 1
bw login: 2
bw encode|create: <
lpass add|edit: <
keepassxc-cli: <
vault|bao login: < 1
vault|bao unseal: 1
vault|bao put|patch|write: < =
ansible-vault encrypt_string: < 1
kubeseal: <
sops -e|--encrypt|encrypt: <
rclone obscure: < 1
rclone config: pass> password>
chamber write: < 3
git credential*: <
aws put-parameter: --value
aws configure: <
az keyvault: --value
az login|create-for-rbac: -p
pulumi set --secret: < 2
vercel env add|update: < --value
twine upload: -p
cargo|wandb login: < 1
doctl auth: -t
cf auth: 2
ngrok authtoken|add-authtoken: 1
snyk auth: 1
nuget push: -k
poetry config http-basic.*: 2
composer config http-basic.*|bearer.*|github-oauth.*|gitlab-token.*: 1
bundle config: :
realm|adcli|ipa-client-install: < -w
net join: -U%
k3s|rke2: -t
pihole -a|admin: -p
pihole setpassword: 1
age -p|--passphrase: <
qpdf --encrypt: *
wpa_cli: psk> password>
zip|unzip: -P
7z|7za|7zz|rar|unrar: -p+
"""

LOGINS = ("login", "signin", "sign-in", "log-in", "authenticate", "unlock")
ACCOUNTS = ("user add", "user create", "users add", "users create", "add user", "create user")
_EDGES = str.maketrans(dict.fromkeys("\"'`()|;&<>/$=", " "))

Role = tuple[list[str], list[str]]  # the words that must follow a program, and the places of its secrets

_LINES: list[str] = list(_TABLE.strip().split("\n"))
_PROGRAMS = frozenset("|".join(line.partition(" ")[0].removesuffix(":") for line in _LINES).split("|"))
_FAMILIES = {"mysql": "mysql", "mariadb": "mysql", "mongo": "mongo"}  # how the names of their many tools begin
_roles: dict[str, list[Role]] = {}


def roles_of(program: str) -> list[Role]:
    """A line is taken apart only when its program is met, since every run of the hook loads this table."""
    if program not in _PROGRAMS:
        return _roles_of_family(program)
    if program not in _roles:
        _roles[program] = []
        for line in _LINES:
            command, _, places = line.partition(": ")
            programs, *words = command.split()
            if program in programs.split("|"):
                _roles[program].append((words, places.split()))
    return _roles[program]


def _roles_of_family(program: str) -> list[Role]:
    for prefix, main_program in _FAMILIES.items():
        if program.startswith(prefix):
            return roles_of(main_program)
    return []


def fits(pattern: str, word: str) -> bool:
    """`a|b` are alternatives. `a*` is a start, and `-*b*` a letter among short options."""
    for choice in pattern.split("|"):
        start, star, rest = choice.partition("*")
        if word == choice or (star and word.startswith(start) and rest.rstrip("*") in word):
            return True
    return False


def _names_accounts(lowered: str) -> bool:
    spaced = lowered.replace("-", " ").replace("_", " ").replace(":", " ")
    return any(words in spaced for words in ACCOUNTS)


def may_hold_role(lowered: str) -> bool:
    """A quick look at the words alone, so that most text is never taken apart."""
    if has_hint(lowered) or any(word in lowered for word in (*LOGINS, *_FAMILIES)):
        return True
    if "sudo " in lowered and any(option in lowered for option in (" -s", " -k", " -hs", " -es", " --stdin")):
        return True
    if "user" in lowered and _names_accounts(lowered):
        return True
    words = set(lowered.translate(_EDGES).split())
    for program in words & _PROGRAMS:
        for needed, _ in roles_of(program):
            if all(any(fits(pattern.lower(), word) for word in words) for pattern in needed):
                return True
    return False
