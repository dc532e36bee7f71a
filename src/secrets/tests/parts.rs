use super::*;

fn text(secret: &str) -> Finder {
    under("settings", secret)
}

#[test]
fn the_scalars_of_json_but_not_its_keys() {
    let finder = text(
        r#"{"engine": "postgres", "pin": 7731, "key-9f8e7d6c": ["--login", "x9Lk22mQp7"], "pw": "a\"b!"}"#,
    );
    assert_finds(&finder, ["7731", "x9Lk22mQp7", "a\"b!"]);
    assert_leaves(&finder, ["postgres", "key-9f8e7d6c", "--login"]);
}

#[test]
fn the_scalars_of_yaml_in_all_its_styles() {
    let finder = text(
        "kind: LoadBalancer\nauth: true\n# old password: falcon\npassword: 'it''s me'\n---\nenv:\n- name: API_TOKEN\n  \
         value: tiger\ndb: {pw: otter, pull: IfNotPresent}\nscript: |\n  export PIN=7731\ntoken: >-\n  one\n  two\n",
    );
    assert_finds(&finder, ["falcon", "it's me", "tiger", "otter", "7731", "one two"]);
    assert_leaves(&finder, ["LoadBalancer", "true", "IfNotPresent", "API_TOKEN"]);
}

#[test]
fn the_lines_of_what_no_parser_accepts() {
    assert_finds(&text("a: 1\na: {{ .b }}\npassword: tiger\n"), ["tiger"]);
    assert_finds(&text("{\n  // note\n  \"password\": \"tiger\",\n  \"pin\": 7731,\n"), ["tiger", "7731"]);
    assert_finds(&text(r#"{"password":"tiger","password":"otter"}"#), ["tiger", "otter"]);
}

#[test]
fn the_values_of_env_ini_and_script_lines() {
    let finder = text(
        "#!/usr/bin/bash-static\n[database_settings]\nENVIRONMENT=production\r\nexport DB_PASSWORD=\"ti ger\"\n\
         password = open sesame ; old\nPGPASSWORD=otter psql -h db\nrun -e PIN=7731 -e MODE=strict image\n\
         TOKEN='a'\\''b-c'\n$secret = \"heron\"\ncurl -H \"Authorization: Bearer lynx\" x\nlogin --password finch now\n\
         API_KEY=${FROM_VAULT}\nPASS=$OTHER\nNEUTRAL=x9Lk22mQp7 # note\n<password>badger</password>\nPW=a;b&c,d",
    );
    let parts =
        ["ti ger", "open sesame", "otter", "7731", "a'b-c", "heron", "lynx", "finch", "x9Lk22mQp7", "badger"];
    assert_finds(&finder, parts.into_iter().chain(["a;b&c,d"]));
    let syntax = [
        "#!/usr/bin/bash-static",
        "[database_settings]",
        "ENVIRONMENT=production",
        "${FROM_VAULT}",
        "$OTHER",
    ];
    assert_leaves(&finder, syntax.into_iter().chain(["strict", "open", "DB_PASSWORD"]));
}

#[test]
fn the_values_of_connection_strings() {
    for (secret, password) in [
        ("Server=db;User Id=app;Password=ti ger;Encrypt=true", "ti ger"),
        ("Driver={x};Pwd={ti;ger};Uid=app", "ti;ger"),
        ("host=db password=tiger sslmode=require", "tiger"),
        ("cache:6380,password=tiger,ssl=True", "tiger"),
        ("jdbc:sqlserver://db;user=app;password=tiger", "tiger"),
        ("app:tiger@tcp(db:3306)/shop", "tiger"),
        ("AccountName=shop;AccountKey=Zm9vYmFyYmF6cXV4MQ==;Suffix=core", "Zm9vYmFyYmF6cXV4MQ"),
        ("user=app&password=tiger&next=home", "tiger"),
    ] {
        assert_finds(&text(secret), [password]);
        assert_leaves(&text(secret), ["Encrypt=true", "sslmode=require", "true", "shop"]);
    }
}

#[test]
fn the_password_and_the_query_of_a_url() {
    let finder =
        text("postgres://app:p%40ss@db.example:5432/shop?sslmode=verify-full&token=tiger&sig=x9Lk%2B22mQp7");
    assert_finds(&finder, ["p@ss", "p%40ss", "tiger", "x9Lk+22mQp7"]);
    assert_leaves(&finder, ["postgres", "db.example", "verify-full", "5432"]);
    assert_finds(&text("redis://:ti@ger@cache"), ["ti@ger"]);
    assert_finds(&text("s3://id:ti/ger@bucket"), ["ti/ger"]);
    assert_finds(&text("amqp://app:7731@queue"), ["7731"]);
    assert_finds(&text("https://x9Lk22mQp7@git.example/a"), ["x9Lk22mQp7"]);
    assert_leaves(&text("https://registry:8443/@scope/name?to=a@b"), ["8443", "8443/"]);
}

#[test]
fn long_lines_without_a_space() {
    let finder = text("some words of prose here\nx9Lk22mQp7Zt41Wc\nx9Lk22mQp7Zt41W\n");
    assert_finds(&finder, ["x9Lk22mQp7Zt41Wc"]);
    assert_leaves(&finder, ["some words of prose here", "x9Lk22mQp7Zt41W"]);
}

#[test]
fn a_key_by_its_lines_and_its_bytes_but_not_its_armour() {
    let (secret, bytes) = (key(1), noise(1, 200));
    let finder = text(&secret);
    assert_finds(&finder, [secret.lines().nth(2).unwrap(), &wrap(&base64(&bytes), 76, "\n"), &hex(&bytes)]);
    // A public key holds some of the private key's bytes.
    assert_leaves(&finder, [key(2), wrap(&base64(&bytes[9..120]), 64, "\n")]);
}

#[test]
fn base64_and_hex_are_sought_as_what_they_stand_for() {
    assert_finds(
        &text("+wHuepwz/xDS6EtXocCdZg=="),
        ["-wHuepwz_xDS6EtXocCdZg", "fb01ee7a9c33ff10d2e84b57a1c09d66"],
    );
    assert_finds(&text("a7ef6152"), ["A7:EF:61:52", "p-9hUg"]);
    assert_finds(&text(&hex(PASSWORD)), [PASSWORD]);
    assert_finds(&text(&base64(r#"{"auths": {"r": {"auth": "YXBwOng5TGsyMm1RcDc="}}}"#)), ["x9Lk22mQp7"]);
    assert_finds(&text(&base64(gzip("#!/bin/sh\nPASSWORD=tiger\n"))), ["tiger"]);
}

#[test]
fn decoded_text_keeps_the_origin_of_its_encoding() {
    assert_finds(&credential(&base64("admin")), ["admin"]);
    assert_leaves(&text(&base64("postgres")), ["postgres"]);
    assert_finds(&text(&base64("bluebird")), ["bluebird"]);
    assert_leaves(&finder_of(&format!(r#"{{"!data": {{"a": "{}"}}}}"#, base64("bluebird"))), ["bluebird"]);
    assert_leaves(&credential("sunshine"), ["sunshines"]);
}

#[test]
fn a_message_loses_eight_characters_in_a_row() {
    let finder = credential(PASSWORD);
    assert_eq!(finder.scrub_message("near 'Hn4wQz81Kd'... and 4wQz81K"), "near '[secret]'... and 4wQz81K");
    assert_eq!(credential("ääääääääöö").scrub_message("äääääää, ääääääöö"), "äääääää, [secret]");
    assert_eq!(credential("Summer=Winter2024").scrub_message("at Summer=Wi"), "at [secret]");
}

#[test]
fn a_message_loses_only_the_sought_parts_of_text_that_has_parts() {
    let json = text(&format!(r#"{{"environment": "production", "password": "{PASSWORD}"}}"#));
    assert_eq!(
        json.scrub_message(r#""environment": "production", Hn4wQz81"#),
        r#""environment": "production", [secret]"#
    );
    let url = text("postgres://app:x9Lk22mQp7@db.example/shop");
    assert_eq!(url.scrub_message("postgres://db.example x9Lk22mQ"), "postgres://db.example [secret]");
    let secret = key(1);
    let message = text(&secret).scrub_message(&secret[..40]);
    assert_eq!(message, "-----BEGIN MADE-UP KEY-----\n[secret]");
    assert_eq!(
        text("https://hooks.example/T0/x9Lk22mQp7").scrub_message("https://help x9Lk22mQ"),
        "https://help [secret]"
    );
}

#[test]
fn text_that_nests_without_end_is_learnt_in_bounded_depth() {
    for unit in ["a=", "pw: ", "[", "\"", "a=b ", "x://a:", " --pw ", "<a>", "'a'=", "a='"] {
        let secret = unit.repeat(5000) + "x";
        assert_finds(&text(&secret), [&secret]);
    }
}

#[test]
fn a_generated_word_of_a_command_is_a_part() {
    let commands = [
        "curl -u admin:PW https://shop.example",
        "#!/bin/sh\nmysql -uroot -pPW shop\n",
        "echo \"PW\" | docker login",
        "machine shop.example login ada password PW",
        "CREATE USER app WITH PASSWORD 'PW';",
        "db:5432:shop:app:PW",
        "Bearer PW",
    ];
    for command in commands {
        assert_finds(&under("settings", &command.replace("PW", PASSWORD)), [PASSWORD]);
    }
    let words = ["Get-AzKeyVault", "AmazonCloudWatchAgent", "sg-0123456789abcdef0", "/opt/MyApp/RunIt"];
    assert_leaves(&under("settings", &format!("run {}", words.join(" "))), words);
}

#[test]
fn a_part_is_named_by_what_stands_before_it() {
    for text in ["[client]\npassword:tiger\n", r#"<add key="DbPassword" value="tiger"/>"#] {
        assert_finds(&under("settings", text), ["tiger"]);
    }
    let finder = finder_of(r#"{"!args": ["--password", "tiger", "--user", "zebra", "--token", "--debug"]}"#);
    assert_finds(&finder, ["tiger"]);
    assert_leaves(&finder, ["zebra", "--debug"]);
}

#[test]
fn an_encoded_login_or_command_has_parts() {
    assert_finds(&under("authorization", &format!("Basic {}", base64("ada:tiger"))), ["tiger"]);
    assert_finds(&under("command", &base64(utf16("$password = 'tiger'"))), ["tiger"]);
}

#[test]
fn the_name_of_a_lone_setting_is_no_excerpt() {
    assert_eq!(
        under("settings", "LOG_LEVEL=debug").scrub_message("LOG_LEVEL is unset"),
        "LOG_LEVEL is unset"
    );
}
