use super::*;
use crate::secrets::{Site, is_credential_name, is_ordinary_word};

/// Those of the texts that are sought as members of a secret list.
fn sought_when_swept_in(texts: &str) -> Vec<&str> {
    let arena = &Arena::new();
    let is_sought = |text: &&str| Finder::of([Value::list(arena, [(*text).into()]).marked()]).in_text(text);
    texts.split_whitespace().filter(is_sought).collect()
}

#[test]
fn names_that_say_credential() {
    let names = "password pw apiToken client_secret pin tlsKey DB_PASSWORD PGPASSWORD passwords APIKey x-api-key \
        secret_key AWS_SECRET_ACCESS_KEY private_key_pem password2 db_pass MYSQL_PWD basic_auth Authorization \
        /orders/db_password credentials secretString primary_key password_wo tls.key key_material github_pat \
        DB_PASSWORD_PROD user_password oauth2ClientSecret spring.datasource.password sshPassphrase sshkey adminpw \
        CONSUL_HTTP_TOKEN kubeconfig";
    let missed: Vec<_> = names.split_whitespace().filter(|name| !is_credential_name(name)).collect();
    assert_eq!(missed, [""; 0]);
}

#[test]
fn names_that_only_point_to_one_or_describe_it() {
    let names = "key keys Key secret_name kms_key_id token_ttl public_key partition_key secretKeyRef secret_arn \
        password_length key_name access_key_id ssh_public_key tokenUrl max_tokens use_token existingSecret \
        imagePullSecrets topologyKey passenger compass spin keyboard monkey author auth_type secretary \
        tokenizer password_policy POSTGRES_PASSWORD_FILE hash_key s3_key username key_vault ParameterKey \
        http_tokens ssh_keys external_secrets token_expiry auth_token_update_strategy secrets_store_csi_driver";
    let taken: Vec<_> = names.split_whitespace().filter(|name| is_credential_name(name)).collect();
    assert_eq!(taken, [""; 0]);
}

#[test]
fn a_credential_is_sought_from_four_characters_however_common() {
    for weak in ["admin", "postgres", "5432", "test", "ßßßß"] {
        assert_finds(&credential(weak), [weak]);
    }
    assert_leaves(&credential("abc"), ["abc"]);
    assert_leaves(&credential("ßßß"), ["ßßß"]);
}

#[test]
fn a_marked_text_is_sought_unless_it_is_commonplace() {
    for own in ["bluebird", "x7k2", "web-frontend", "2012-10-17", "1.25.3", "10.1.2.3", "48213", "west"] {
        assert_finds(&under("codename", own), [own]);
    }
    let common = "postgres admin Production localhost 5432 27017 eu-west-1 us-gov-east-1 ap-southeast-2b \
        europe-west4-a us-central1 westeurope eastus2 0.0.0.0/0 ::/0 Infinity -Infinity true localhost:5432";
    for text in common.split_whitespace().chain(["-----BEGIN RSA PRIVATE KEY-----", "West Europe"]) {
        assert_leaves(&under("codename", text), [text]);
    }
}

#[test]
fn what_is_swept_in_is_not_sought_if_it_is_short_plain_or_routine() {
    let ordinary = "x7k2q9z web-frontend IfNotPresent sts:AssumeRole s3:GetObject LoadBalancer PAY_PER_REQUEST \
        pgbouncer Zürich-Nord 2012-10-17 2024-03-01T10:00:00Z v1.25.13 1.0.0-rc.1 nginx:1.25 postgres:16-alpine \
        ghcr.io/shop/api:latest registry.example:5000/a/b:v2.1.0 python3.12 db.t3.medium application/json \
        core.windows.net ecs-tasks.amazonaws.com mssql/server:2022-latest";
    assert_eq!(sought_when_swept_in(ordinary), [""; 0]);
}

#[test]
fn what_is_swept_in_is_sought_if_it_may_be_a_password() {
    let telling = "hunter22 Summer2024 purple-monkey-dishwasher one-two-six-ten qzxkvbnmwr xKqPzmWa 48213377 \
        deploy:Xk29fLq7Zp admin:1234 postgres123 Pass!word 10.20.30.40 1234-56-78 shop/api:9f8e7d6c 7-qzxkvbnmwr";
    assert_eq!(sought_when_swept_in(telling), telling.split_whitespace().collect::<Vec<_>>());
}

#[test]
fn a_name_beside_a_value_makes_it_a_credential() {
    let finder = finder_of(
        r#"{"env": [{"name": "DB_PASSWORD", "!value": "admin"}, {"name": "DB_USER", "!value": "postgres"}],
            "!all": [{"ParameterKey": "ApiToken", "ParameterValue": "tiger", "Kind": "String"},
                     {"key": "Environment", "value": "payments"}]}"#,
    );
    assert_finds(&finder, ["admin", "tiger"]);
    assert_leaves(&finder, ["postgres", "String", "payments", "Environment", "DB_PASSWORD"]);
}

#[test]
fn the_members_of_a_collection_named_as_a_credential_count_as_marked() {
    let finder = finder_of(r#"{"!credentials": {"user": "postgres", "db": {"codes": ["Garden", 7731]}}}"#);
    assert_finds(&finder, ["Garden", "7731"]);
    assert_leaves(&finder, ["postgres"]);
}

#[test]
fn the_name_of_a_site_counts_as_a_key_does() {
    let learnt = |name| {
        let mut finder = Finder::new();
        finder.learn_at(Site { name, ..Site::default() }, Value::from("admin").marked());
        finder.in_text("admin")
    };
    assert!(learnt("db_password") && !learnt("db_username"));
}

#[test]
fn the_strongest_origin_wins_in_either_order() {
    let encoded = base64("tiger");
    for json in [r#"{"!a": ["X"], "!pw": "X"}"#, r#"{"!pw": "X", "!a": ["X"]}"#] {
        assert_finds(&finder_of(&json.replace('X', &encoded)), ["tiger"]);
    }
}

#[test]
fn a_short_word_or_number_does_not_match_inside_a_longer_one() {
    assert_leaves(
        &credential("main"),
        ["maintenance", "domain", "top-pmain", "[mmain", &base64("the domain is")],
    );
    let apart = [
        "main2",
        "mainBranch",
        "X_main",
        "mysql -pmain",
        r"a\nmain",
        "%2fmain",
        "\x1B[1;31mmain",
        r"\e[0mmain",
    ];
    assert_finds(&credential("main"), apart);
    assert_leaves(&credential("4821"), ["148215", "48210", "04821"]);
    assert_finds(&credential("4821"), ["pin4821x", "%204821", r"\u00204821", "1.4821"]);
    assert_finds(&credential("ninechars"), ["xninecharsx"]);
    assert_finds(&credential("123456789"), ["01234567890"]);
}

#[test]
fn noise_beside_a_decoded_word_is_no_neighbour() {
    let finder = credential("garden");
    let around = |seed| format!("{0}{1}{0}", base64(noise(seed, 9)), base64("garden"));
    let missed = (0..500).filter(|&seed| !finder.in_text(&around(seed))).count();
    assert!(missed <= 10, "{missed}");
}

#[test]
fn public_texts_are_never_sought_in_any_spelling() {
    let arena = Arena::new();
    let value = marked(&arena, r#"{"!password": "payments-prod-01", "!env": "TOKEN=payments\nPIN=7731"}"#);
    let (mut learnt, mut merged) = (Finder::new(), Finder::new());
    learnt.set_public(["payments-prod-01", "payments"]);
    merged.set_public(["payments-prod-01", "payments"]);
    learnt.learn(value);
    merged.merge(&Finder::of([value]));
    for finder in [learnt, merged] {
        assert_leaves(&finder, ["payments-prod-01", "payments"]);
        assert_finds(&finder, ["7731"]);
    }
}

#[test]
fn an_equal_collection_is_a_copy_unless_it_is_commonplace() {
    let arena = Arena::new();
    let finder = finder_of(r#"{"!a": {"user": "ada", "code": "x7k2"}, "!b": ["::/0"], "!c": [80, 443]}"#);
    assert!(finder.is_copy(marked(&arena, r#"{"code": "x7k2", "user": "ada"}"#)));
    assert_finds(&finder, [r#"sent {"user":"ada","code":"x7k2"}"#]);
    for other in [r#"["::/0"]"#, "[80,443]", r#"{"code": "x7k2"}"#] {
        assert!(!finder.is_copy(marked(&arena, other)) && !finder.in_text(other), "{other}");
    }
}

#[test]
fn an_ordinary_word_is_spelled_like_one() {
    assert!(["password", "postgresql", "my-bucket", "nginx", "5432"].into_iter().all(is_ordinary_word));
    assert!(!["qzxkvbnmwr", "hjwpzrta", "hunter2", "Password", "12345678"].into_iter().any(is_ordinary_word));
}

#[test]
fn a_value_with_no_secret_leaves_the_finder_empty() {
    assert!(finder_of(r#"{"password": "unmarked", "!flag": true, "!done": "[secret]"}"#).is_empty());
}
