"""One line of each kind of log, all written at 10:00 UTC on 13 March 2024."""

LEVEL, HOST, SERVICE = "log.level", "host.name", "service.name"
STATUS, LOGGER = "http.response.status_code", "log.logger"
_DAY, _APACHE = "2024-03-13", "13/Mar/2024"
_REQUEST = '"GET /a?b=1 HTTP/1.1" 503 12'
_COMBINED = f'{_REQUEST} "-" "Mozilla/5.0 (X11; Linux) Gecko, too"'
_ERROR, _WARN = {LEVEL: "ERROR"}, {LEVEL: "WARN"}
_SSHD = {HOST: "web-1", SERVICE: "sshd"}

# The line, its message, and fields that it must give.
LINES = {
    "python": (f"{_DAY} 10:00:00,620 ERROR a, b, c", "a, b, c", _ERROR),
    "python, dashes": (f"{_DAY} 10:00:00,620 - db - ERROR - a - b", "a - b", {LOGGER: "db"}),
    "python, bare name": (f"{_DAY} 10:00:00,620 db WARN slow", "db WARN slow", _WARN),
    "celery": (f"[{_DAY} 10:00:00,620: ERROR/Main] lost", "Main lost", _ERROR),
    "gunicorn": (f"[{_DAY} 11:00:00 +0100] [12] [ERROR] lost", "lost", {"process.pid": "12"}),
    "loguru": (f"{_DAY} 10:00:00.123 | ERROR    | a.b:add:12 - lost", "lost", _ERROR),
    "logback": (f"{_DAY} 10:00:00.123 [main] WARN  a.b.Pool - slow", "slow", {LOGGER: "a.b.Pool"}),
    "log4j": (f"{_DAY} 10:00:00,123 WARN [main] a.b.Pool: slow", "slow", {"thread.name": "main"}),
    "spring": (f"{_DAY}T11:00:00.1+01:00  WARN 42 --- [  main] a.b.C   : slow", "slow", _WARN),
    "elasticsearch": (f"[{_DAY}T10:00:00,123][WARN ][o.e.N] slow", "[o.e.N] slow", _WARN),
    "exception first": (f"{_DAY} 10:00:00 ERROR a.b.IOError: x", "a.b.IOError: x", _ERROR),
    "tomcat": ("13-Mar-2024 10:00:00.123 SEVERE lost", "lost", {LEVEL: "SEVERE"}),
    "spark": ("24/03/13 10:00:00 WARN rdd.Cache: slow", "slow", _WARN),
    "hadoop": ("240313 100000 148 WARN dfs.Node: slow", "slow", _WARN),
    "go": ("2024/03/13 10:00:00 job failed: no space", "job failed: no space", {}),
    "go, error as a word": ("2024/03/13 10:00:00 error in db", "error in db", _ERROR),
    "no zone": (f"{_DAY} 10:00:00 POST sent", "POST sent", {}),
    "klog": ("E0313 10:00:00.123456    12 sync.go:138] lost", "lost", _ERROR),
    "android": ("03-13 10:00:00.859  22  23 W View: slow", "View: slow", _WARN),
    "postgres": (f"{_DAY} 11:00:00.123 CET [77] ERROR:  deadlock", "deadlock", _ERROR),
    "postgres, offset": (f"{_DAY} 13:00:00 +03 [77] ERROR:  deadlock", "deadlock", _ERROR),
    "mysql": (f"{_DAY}T10:00:00.123456Z 0 [Warning] slow", "slow", {LEVEL: "WARNING"}),
    "php": ("[13-Mar-2024 11:00:00 Europe/Berlin] PHP Error: x", "PHP Error: x", _ERROR),
    "laravel": (f"[{_DAY} 10:00:00] production.ERROR: lost", "lost", _ERROR),
    "ruby": (f"E, [{_DAY}T10:00:00.123456 #12] ERROR -- : lost", "lost", _ERROR),
    "serilog": (f"{_DAY} 11:00:00.123 +01:00 [ERR] lost", "lost", _ERROR),
    "level first": (f"ERROR {_DAY} 10:00:00,123 lost", "lost", _ERROR),
    "level first, brackets": (f"[WARN ] [{_DAY} 10:00:00] slow", "slow", _WARN),
    "words first": (f"web-1 {_DAY} 10:00:00 WARN slow", "web-1 WARN slow", _WARN),
    "colours": (f"\x1b[2m{_DAY} 10:00:00\x1b[0m \x1b[1;31mERR\x1b[0m lost", "lost", _ERROR),
    "pasted": (f"{_DAY}\xa010:00:00\xa0ERROR\xa0lost", "lost", _ERROR),
    "day first": ("13.03.2024 10:00:00 ERROR lost", "lost", _ERROR),
    "twelve hours": ("Mar 13, 2024 10:00:00 AM started", "started", {}),
    "date(1)": ("Wed Mar 13 10:00:00 UTC 2024 backup done", "backup done", {}),
    "epoch": ("1710324000.123 cache miss", "cache miss", {}),
    "compose": (f"web-1  | {_DAY} 10:00:00,123 WARN slow", "slow", {"container.name": "web-1"}),
    "kubectl": (f"[pod/a/b] {_DAY}T10:00:00Z WARN slow", "slow", {"container.name": "a/b"}),
    "docker": (f"{_DAY}T10:00:00.123456789Z {_DAY} 11:00:00,123 WARN slow", "slow", _WARN),
    "cri": (f'{_DAY}T10:00:00.1Z stderr F {{"level":"warn","msg":"slow"}}', "slow", _WARN),
    "syslog": ("Mar 13 10:00:00 web-1 sshd[81]: a, b; c", "a, b; c", _SSHD),
    "syslog, priority": ("<35>Mar 13 10:00:00 web-1 sshd: lost", "lost", _SSHD | _ERROR),
    "syslog, selector": ("Mar 13 10:00:00 web-1 auth.err sshd[5]: lost", "lost", _SSHD | _ERROR),
    "syslog, no host": ("Mar 13 10:00:00 sshd[5]: query: a", "query: a", {SERVICE: "sshd"}),
    "syslog, iso": (f"{_DAY}T11:00:00.123456+01:00 web-1 sshd: error: lost", "lost", _SSHD),
    "rfc 5424": (
        f'<35>1 {_DAY}T10:00:00.003Z web-1 sshd - ID4 [a@1 zone="b\\]c"] \ufefflost',
        "lost",
        _SSHD | _ERROR | {"log.syslog.structured_data.zone": "b]c"},
    ),
    "common": (f"192.0.2.1 - - [{_APACHE}:03:00:00 -0700] {_REQUEST}", _REQUEST, {STATUS: "503"}),
    "combined": (
        f"2001:db8::1 - jo [{_APACHE}:10:00:00 +0000] {_COMBINED}",
        _COMBINED,
        {"url.path": "/a", "user_agent.original": "Mozilla/5.0 (X11; Linux) Gecko, too"},
    ),
    "virtual host, extra fields": (
        f"shop.example:443 192.0.2.1 - - [{_APACHE}:10:00:00 +0000] {_COMBINED} 0.012",
        f"{_COMBINED} 0.012",
        {HOST: "shop.example", "client.address": "192.0.2.1", STATUS: "503"},
    ),
    "django": (f"[{_APACHE} 10:00:00] {_REQUEST}", _REQUEST, {STATUS: "503"}),
    "nginx errors": ("2024/03/13 10:00:00 [error] 12#12: *5 lost, a: b", "lost, a: b", _ERROR),
    "apache errors": ("[Wed Mar 13 10:00:00.123456 2024] [core:error] lost", "lost", _ERROR),
    "logfmt": (
        f'time="{_DAY}T10:00:00Z" level=error msg="a \\"b\\", c" host=web-1 err=full id=4 title=t',
        'a "b", c: full',
        {HOST: "web-1", "id": "4", "title_": "t"} | _ERROR,
    ),
    "logfmt, no message": ("ts=1710324000 status=503", "ts=1710324000 status=503", {STATUS: "503"}),
    "heroku": (f"{_DAY}T10:00:00+00:00 app[web.1]: status=503", "status=503", {STATUS: "503"}),
}
