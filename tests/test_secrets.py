"""Secrets that are known by their role, and text that only looks as if it held one. All cases are model-written."""

import json
import time

import pytest
from hookwright.common.redact import RULES, redact, secrets_in
from hookwright.journal import writer
from hookwright.journal.scrub import scrub_input, scrub_text

# § stands for the secret. Each case is tried with a random one, and with one that a person would choose.
RANDOM = "Zq8xW3vT7bN1mK5p"
CHOSEN = "hunter2"

COMMANDS = r"""
echo § | gh secret set API_KEY
echo -n "§" | gh secret set DEPLOY --repo a/b
gh secret set DEPLOY -b§
gh secret set DEPLOY --body '§'
gh auth login --with-token <<< §
printf '%s' '§' | docker login -u me --password-stdin
docker login --password-stdin <<< "§"
docker login --password-stdin < <(echo §)
docker login -u me -p § registry.example.com
echo § | base64 -d 2>&1 | tr -d ' ' | helm registry login r --password-stdin
P=§; echo "$P" | podman login --password-stdin
npm config set //registry.example/:_authToken §
git config --global github.token §
set -gx OPENAI_API_KEY §
vault login §
vault login -method=userpass username=bob password=§
vault kv put secret/app db=§
vault operator unseal §
kubectl create secret generic db --from-literal=url=§
kubectl -n x create secret generic db --from-literal "conn=§"
aws secretsmanager create-secret --name db --secret-string §
aws secretsmanager put-secret-value --secret-id db --secret-string '§'
aws ssm put-parameter --name /db --type SecureString --value §
az keyvault secret set --vault-name v --name n --value §
printf § | gcloud secrets versions add db --data-file=-
echo § | npx wrangler secret put STRIPE
fly secrets set DB=§
dotnet user-secrets set "Db:Conn" "§"
echo § | vercel env add STRIPE production
pulumi config set --secret db §
echo 'bob:§' | sudo chpasswd
(echo §; echo §) | passwd bob
{ echo §; echo §; } | smbpasswd -s -a bob
echo § | sudo -S apt update
htpasswd -bc .htpasswd bob §
nmcli dev wifi connect Home password §
wpa_passphrase Home §
networksetup -setairportnetwork en0 Home §
security add-generic-password -a me -s app -w §
echo § | pass insert -e web/site
echo -n § | secret-tool store --label=x a b
rabbitmqctl add_user bob §
mysqladmin -u root password §
redis-cli CONFIG SET requirepass §
redis-cli -h db -a § ping
psql -c "ALTER USER bob WITH PASSWORD '§'"
mysql -e "CREATE USER bob IDENTIFIED WITH mysql_native_password BY '§'"
ssh box "echo root:§ | chpasswd"
bash -c 'docker exec db mysql -uroot -p§'
T=$(echo § | vault login -)
openssl enc -aes-256-cbc -pass pass:§
echo § > ~/.vault-token
echo "machine h login u password §" >> ~/.netrc
printf 'machine h\nlogin u\npassword §\n' > ~/.netrc
echo 'db:5432:*:bob:§' >> ~/.pgpass
page.getByLabel('Password').fill('§')
await page.fill('#password', '§')
netlify env:set SENDGRID_KEY §
kubectl patch secret db -p '{"stringData":{"url":"§"}}'
composer config --global http-basic.repo.example.com bob §
bundle config set gems.example.com bob:§
psql -c "\password bob" <<< §
redis-cli ACL SETUSER bob on '>§' allkeys
User.objects.create_superuser('a', 'a@example.com', '§')
samba-tool user create bob §
echo § | realm join -U admin corp.example.com
echo -n 'bob:§' | base64
yes § | adduser bob
restic init --password-command "echo §"
wpa_cli set_network 0 psk '"§"'
occ user:resetpassword bob <<< §
token = "§"
TOKEN=§
password = os.getenv("DB_PASSWORD", "§")
password = f"§"
mysqlbinlog -uroot -p§ log.1
mariadb-backup --backup -p§
mongostat -u bob -p §
login -p §
echo § | /usr/bin/sudo -S ls
echo § | sudo -p '' -u bob -H -S ls
echo § | timeout 5 ssh box sudo -S ls
echo § | ssh box 'sudo -S ls'
echo bob:§ | docker exec -i box sh -c 'chpasswd -c SHA512'
echo § | tool --key-stdin
npm login --otp §
podman pull --creds bob:§ image
os.environ.setdefault("API_KEY", "§")
define('DB_PASSWORD', '§');
requests.get(url, auth=("bob", "§"))
machine git login bob account ops password §
""".strip().split("\n")
DOCUMENTS = [
    "cat > ~/.netrc <<EOF\nmachine h\n  login u\n  password §\nEOF",
    "cat > ~/.pgpass <<'EOF'\nlocalhost:6000:app:bob:§\nEOF",
    "chpasswd <<EOF\nbob:§\nEOF\nls",
    "cat <<-EOF | gh secret set CERT\n\t§\n\tEOF",
    "ssh box <<EOF\necho § | docker login --password-stdin\nEOF",
    "echo § |\n  gh secret set \\\n  NAME",
    "kubectl apply -f - <<EOF\nkind: Secret\nstringData:\n  url: §\nEOF",
    "ftp -n host <<EOF\nuser bob §\nEOF",
    "| User | Password |\n|---|---|\n| admin | `§` |",
    "env:\n- name: DB_PASSWORD\n  value: §",
]
SENTENCES = [
    "the password is §",
    "the secret is §",
    "The API key is `§`.",
    "password - §",
    "The password for the database user that we made yesterday is §",
    "Use the password § to log in.",
    "The password for the staging database is `§`.",
    "I set the admin password to §.",
    "log in as bob with password §, then look",
    "login with admin / §",
    "change the password from § to something longer",
    "change the password from 0ldOne99 to §",
    "use § as the password",
    "Don't worry, I've run `vault login §` and it's fine.",
    "Das Passwort ist §",
    "密码是§，请登录",
]
ONLY_RANDOM = [
    "use the token § for it",
    "my api key is §",
    "The temporary password that I generated is §; change it soon.",
    "use bob and § to log in",
    'api_key = SecretStr("§")',
    "https://hooks.slack.com/triggers/T01/123/§",
    "https://discord.com/api/v10/webhooks/1234567/§",
    "https://acme.webhook.office.com/webhookb2/1-2@3/IncomingWebhook/§/4",
    "https://chat.example.com/hooks/§",
    "https://hooks.zapier.com/hooks/catch/123/§/",
    "https://maker.ifttt.com/trigger/done/with/key/§",
]
HARMLESS = r"""
token = sign(x)
token = tok
password = store.find(realm, host,
token = head + tail
token = 0
token = f"{head}.{tail}"
token = b64encode(raw)
self.password = hashed
{ token: accessToken }
connect(password=pw,user=name)
id-token: write
The key is ed25519, and the password is auto-generated.
grep -rn password src/ | head
rg login -t py
npm run test login -t renders
echo hello | sudo -u bob sort -S 1G
echo hello | grep "docker login"
password = request.form["password"]
api_key: str
def connect(password: Optional[str] = None, token: SecretStr | None = None):
Client(token=self.token, password=password, api_key=API_KEY)
token=self.token
const token = await getToken();
const secret = process.env.JWT_SECRET;
user, password = self._split(url)
api_key = os.environ.get("OPENAI_API_KEY")
self.password = password
auth = base64.b64encode(pair)
git commit -m 'add user model'
sort_key = "name"
{ password: hashedPassword, token: user.token }
password: ${{ secrets.DB_PASSWORD }}
The password is stored in the keychain.
The password is too short, and the password is required.
Use the password manager to fill in the password field.
Add a password reset flow, with password strength checks.
I changed the password to be hashed with bcrypt.
The password is hashed with argon2id, see commit 3f2a9c1d.
Token: expires after an hour
Pass the --password flag to set it.
The key is user_id, and the token is sent in a header.
Run vault login and then try again.
Set the secret in the dashboard before you deploy.
gh secret set API_KEY < key.txt
curl -d 'user=bob&password=&next=1' localhost
gh secret list | grep API
echo "$TOKEN" | docker login ghcr.io -u me --password-stdin
cat token.txt | gh auth login --with-token
docker login registry.example.com
npm config set registry https://registry.example.com
kubectl create secret generic db --from-file=./db.txt
kubectl get secret db -o yaml
vault kv get secret/app
htpasswd -c .htpasswd bob
passwd bob
sshpass -e ssh -p 2222 box
git commit -m "add password reset and login page"
echo done | tee log.txt
grep -rn "set password" src/
python3 ~/.claude/hooks/secret-scan.py --mode block
./pre.sh --check-secrets src
npx token-counter --format json
curl -d done https://ntfy.sh/my-builds
curl -X POST http://localhost:4000/hooks/session-start
https://github.com/acme/hooks/blob/0123456789abcdef0123456789abcdef01234567/a.sh
""".strip().split("\n")


@pytest.mark.parametrize("secret", [RANDOM, CHOSEN])
def test_a_secret_is_known_by_its_role(secret):
    texts = [text.replace("§", secret) for text in COMMANDS + DOCUMENTS + SENTENCES]
    assert [text for text in texts if secret in redact(text)] == []


@pytest.mark.parametrize("secret", ["sterling", "correct-horse"])
@pytest.mark.parametrize(
    "text",
    [
        "sshpass -p § scp a b:",
        "Run mysql -uroot -p§ and then check the tables",
        "mount -t cifs //a/b /m -o username=bob,password=§,vers=3",
        "client_secret: §",
        "tool --token § status",
        "aws configure set aws_secret_access_key §",
    ],
)
def test_where_the_syntax_says_secret_it_may_look_like_a_word(text, secret):
    assert secret not in redact(text.replace("§", secret))


def test_tokens_and_webhooks_are_masked_where_they_look_random():
    assert [text for text in ONLY_RANDOM if RANDOM in redact(text.replace("§", RANDOM))] == []


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("the password is swordfish, I think", "the password is [redacted], I think"),
        ("use the password swordfish to log in", "use the password [redacted] to log in"),
        ("The passphrase is correct horse battery staple.", "The passphrase is [redacted]."),
        ("echo swordfish | gh secret set A && ls", "echo [redacted] | gh secret set A && ls"),
        ("htpasswd -b users bob swordfish # add him", "htpasswd -b users bob [redacted] # add him"),
        ("chpasswd <<EOF\nbob:swordfish\nEOF\nls", "chpasswd <<EOF\n[redacted]\nEOF\nls"),
        ("POSTGRES_PASSWORD=password make", "POSTGRES_PASSWORD=[redacted] make"),
    ],
)
def test_the_secret_alone_is_masked(text, shown):
    assert redact(text) == redact(shown) == shown


def test_code_and_talk_about_secrets_are_left():
    assert [redact(text) for text in HARMLESS] == HARMLESS


@pytest.mark.parametrize("name", ["token-counter", "secret-scan", "password", "login", "sk-" + "a" * 20, "api_key"])
def test_an_entrys_mark_is_never_masked(name):
    for command in ("notify-send hi", "run2day.sh --all", f"{RANDOM} x"):
        for before in ("", "env ", "export ", '"command": "', "sshpass -p "):
            assert secrets_in(f"{before}HOOK_OWNER=hookwright:{name} {command}") == []
    assert secrets_in(f"HOOK_OWNER=hookwright:{name} API_KEY={RANDOM} run") == [RANDOM]


@pytest.mark.parametrize(
    "given",
    [
        {"element": "Password field", "text": CHOSEN},
        {"selector": "input[type=password]", "value": CHOSEN},
        {"fields": [{"name": "User", "value": "bob"}, {"name": "Confirm password", "type": "box", "value": CHOSEN}]},
        {"fields": [["#user", "bob"], ["#password", CHOSEN]]},
        {"fieldLabel": "Password", "fieldValue": CHOSEN},
        {"form": {"#pwd": CHOSEN}},
        {"headers": [["X-Api-Key", CHOSEN]]},
        {"command": "mysql", "args": ["-u", "root", f"-p{CHOSEN}"]},
        {"passwords": [CHOSEN]},
        {"path": ".env", "oldText": "", "newText": CHOSEN},
        {"value": CHOSEN, "sensitive": True},
        {"command": "docker", "args": ["login", "-p", CHOSEN]},
        {"description": f"Store {CHOSEN}", "command": f"echo {CHOSEN} | gh secret set A"},
    ],
)
def test_a_field_is_masked_when_another_says_what_it_is(given):
    assert CHOSEN not in str(scrub_input(given))


def test_other_fields_of_a_form_are_kept():
    given = {"fields": [{"name": "User", "value": "bob"}], "element": "Search box", "text": "password rules"}
    assert scrub_input(given) == given


def test_a_long_value_is_masked_though_its_command_lies_past_the_cut():
    assert scrub_text(f"echo '{RANDOM * 9000}' | gh secret set CERT") == "echo '[redacted]…"


def views_of(home):
    home.run("fixtures", "--out", "cases")
    cases = [path.read_text() for path in (home.cwd / "cases").iterdir()]
    commands = [("timeline",), ("timeline", "--json"), ("report", "--with-inputs"), ("status", "--json")]
    return "\n".join([*cases, *(home.run(*command).stdout for command in commands)])


def test_no_field_and_no_view_gives_a_secret_away(home):
    home.project()
    home.run("install")
    command = (
        f"git reset --hard; echo {RANDOM} | gh secret set A; touch {RANDOM}.txt; curl https://{RANDOM}.example.com"
    )
    call = {"tool_name": "Bash", "tool_input": {"description": f"Store {RANDOM}", "command": command}}
    home.fire("UserPromptSubmit", prompt=f"{RANDOM} again: the password is {RANDOM}")
    home.fire("PreToolUse", **call)
    home.fire("PostToolUseFailure", **call, error=f"{RANDOM} was refused")
    home.fire("PreToolUse", tool_name="mcp__vault__set_secret", tool_input={"name": "db", "value": RANDOM})
    home.bash(f"echo {'x ' * 20_000}; vault login {RANDOM}; touch {RANDOM}; echo {'x ' * 20_000}")
    home.fire("Stop", last_assistant_message=f"I set the password to {RANDOM}.")
    assert len(home.records()) == 6 and len(home.records()[1]["intents"]) == 2
    assert RANDOM.lower() not in (json.dumps(home.records()) + views_of(home)).lower()


def test_the_views_mask_what_an_earlier_release_recorded(home):
    home.project()
    common = {"agent": "claude", "session": "s", "project": str(home.cwd), "cwd": str(home.cwd)}
    call = {"tool": "Bash", "input": {"command": f"git reset --hard; vault login {RANDOM}"}}
    for fields in (
        {"event": "UserPromptSubmit", "text": f"use the password {RANDOM}"},
        {"event": "PreToolUse", "verdict": "deny", "rule": "git-discard"} | call,
    ):
        writer.append(str(home.state), common | fields, time.time())
    shown = views_of(home)
    assert RANDOM not in shown and shown.count("vault login") == 4


def test_only_what_older_rules_masked_is_masked_again(home):
    home.project()
    home.run("install")
    home.fire("UserPromptSubmit", session_id="s", prompt="go")
    assert home.records()[0]["masking"] == RULES
    common = {"agent": "claude", "session": "s", "project": str(home.cwd)}
    for fields in (
        {"event": "PreToolUse", "input": {"command": f"vault login {CHOSEN}"}, "masking": RULES},
        {"event": "Stop", "text": f"the password is {RANDOM}", "masking": RULES - 1},
    ):
        writer.append(str(home.state), common | fields, time.time())
    shown = home.run("timeline", "--json").stdout
    assert CHOSEN in shown and RANDOM not in shown


@pytest.mark.parametrize("options", [["--with-inputs"], ["--with-inputs", "--json"]])
def test_a_report_with_inputs_is_private_though_its_file_was_not(home, options):
    report = home.write("report.md", "an older report " * 100, 0o644)
    home.run("report", *options, "--out", report)
    assert report.stat().st_mode & 0o777 == 0o600 and "older" not in report.read_text()


def test_a_report_without_inputs_keeps_its_files_mode_and_may_go_to_a_pipe(home):
    report = home.write("report.md", "", 0o644)
    home.run("report", "--out", report)
    assert report.stat().st_mode & 0o777 == 0o644
    assert "# Guard report" in home.run("report", "--with-inputs", "--out", "/dev/stdout").stdout


def test_a_day_that_others_could_read_is_made_private_before_it_grows(home):
    writer.append(str(home.state), {"event": "Stop"}, 0)
    day = next((home.state / "journal").iterdir())
    day.chmod(0o644)
    writer.append(str(home.state), {"event": "Stop"}, 0)
    assert day.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    ("text", "secret"),
    [
        ("password = my_secret", "my_secret"),
        ("api_key = DragonFly", "DragonFly"),
        ("token = abc.def.ghi", "abc.def"),
        ("The password is flying.", "flying"),
        ("the password is correct horse battery", "horse"),
        ("use tangerine as the password", "tangerine"),
        ("user bob, password tangerine", "tangerine"),
        ("machine localhost password tangerine", "tangerine"),
        ("echo p@ss(w0rd)! | sudo -S ls", "w0rd"),
    ],
)
def test_a_secret_that_reads_like_code_or_prose_is_masked(text, secret):
    assert secret not in redact(text)
