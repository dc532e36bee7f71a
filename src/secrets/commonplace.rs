//! What any configuration holds anyway, so that hiding it elsewhere would only blind the reader.

use std::sync::LazyLock;

use foldhash::HashSet;

use super::words::is_word;

/// Nothing longer is commonplace.
const LONGEST: usize = 48;

const USERS: &str = "admin administrator root user username guest master superuser system sysadmin dbadmin dbuser \
    ubuntu debian centos ec2-user azureuser adminuser nobody www-data operator owner reader writer readonly \
    readwrite deploy service anonymous";
const STAGES: &str = "production prod staging stage development develop test testing sandbox preview demo local \
    default main primary secondary replica live canary shared common global example";
const SETTINGS: &str = "true false null none nil undefined enabled disabled enable disable auto always never \
    require required prefer optional allow deny public private internal external active inactive standard basic \
    premium debug info warn warning error trace verbose latest stable string number json yaml text utf8 utf-8 \
    utf8mb4 infinity -infinity +infinity +inf -inf .inf http https grpc icmp smtp ldap ldaps amqp amqps ssh2 \
    bearer opaque verify-full verify-ca database server client backend frontend worker application config data \
    logs linux windows amd64 arm64 x86_64 aws:kms aes256 application/json application/xml application/yaml \
    application/octet-stream application/x-www-form-urlencoded text/plain text/html text/x-shellscript \
    text/cloud-config /bin/sh /bin/bash /dev/null kube-system en_us.utf-8 c.utf-8";
const HOSTS: &str = "localhost 0.0.0.0 0.0.0.0/0 ::/0 127.0.0.1 127.0.0.1/32 127.0.0.0/8 10.0.0.0/8 10.0.0.0/16 \
    172.16.0.0/12 192.168.0.0/16 169.254.169.254 255.255.255.0 255.255.255.255 8.8.8.8 8.8.4.4 1.1.1.1 \
    example.com cluster.local kubernetes.default.svc docker.io ghcr.io github.com amazonaws.com \
    core.windows.net";
/// The ports of four digits or more. Shorter texts are never sought.
const PORTS: &str = "1433 1434 1521 1883 2049 2181 2375 2376 2379 2380 3000 3128 3306 3389 4222 4317 4318 4443 5000 \
    5044 5432 5433 5439 5601 5671 5672 5900 5984 5985 5986 6379 6380 6432 6443 7000 8000 8001 8008 8080 8081 8086 \
    8088 8123 8200 8443 8500 8883 8888 9000 9042 9090 9091 9092 9093 9094 9100 9200 9300 9418 9443 10250 11211 \
    15672 26257 26379 27017 27018 50051 61616 65535";
/// These are also routine with a version after them: `postgres16`, `python3.12`.
const SOFTWARE: &str = "postgres postgresql mysql mariadb mssql sqlserver sqlite oracle aurora aurora-mysql \
    aurora-postgresql mongo mongodb redis valkey memcached cassandra clickhouse elastic elasticsearch opensearch \
    kibana kafka rabbitmq nginx apache haproxy docker kubernetes grafana prometheus vault consul jenkins terraform \
    pulumi python nodejs node java ruby dotnet alpine";

static WORDS: LazyLock<HashSet<&str>> = LazyLock::new(|| {
    [USERS, STAGES, SETTINGS, HOSTS, PORTS, SOFTWARE]
        .into_iter()
        .flat_map(str::split_ascii_whitespace)
        .collect()
});

/// Whether a text is commonplace, in any case: a usual user, stage, host, port or region, or a key's armour.
pub fn is_commonplace(text: &str) -> bool {
    let mut buffer = [0; LONGEST];
    let Some(lower) = buffer.get_mut(..text.len()) else { return false };
    lower.copy_from_slice(text.as_bytes());
    lower.make_ascii_lowercase();
    let lower = std::str::from_utf8(lower).unwrap_or_default();
    let is_local_port =
        |(host, port)| ["localhost", "127.0.0.1", "0.0.0.0"].contains(&host) && is_digits(port, 5);
    WORDS.contains(lower)
        || is_region(lower)
        || is_armour(text)
        || is_cloud_service(lower)
        || lower.split_once(':').is_some_and(is_local_port)
}

/// Whether a text is commonplace when it is swept in: a date, a version, or an image with one for its tag.
pub fn is_routine(text: &str) -> bool {
    is_date(text)
        || is_version(text)
        || is_image(text)
        || is_versioned_software(text)
        || is_instance_type(text)
}

/// `-----BEGIN PRIVATE KEY-----`, or its `END`.
pub fn is_armour(text: &str) -> bool {
    let label = text.strip_prefix("-----BEGIN ").or_else(|| text.strip_prefix("-----END "));
    let is_label =
        |label: &str| label.bytes().all(|byte| matches!(byte, b'A'..=b'Z' | b'0'..=b'9' | b' ' | b'-'));
    label.and_then(|label| label.strip_suffix("-----")).is_some_and(is_label)
}

/// `ecs-tasks.amazonaws.com`, `storage.googleapis.com`. Customers' hosts have more labels.
fn is_cloud_service(text: &str) -> bool {
    matches!(text.split_once('.'), Some((_, "amazonaws.com" | "googleapis.com")))
        && text.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'2' | b'3' | b'-' | b'.'))
}

fn is_digits(text: &str, most: usize) -> bool {
    (1..=most).contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// A region or zone of AWS, Google Cloud or Azure: `eu-west-1a`, `europe-west4-b`, `westus2`.
fn is_region(text: &str) -> bool {
    const AREAS: &str = "us eu ap sa ca me af il cn mx uk uae europe asia australia northamerica southamerica \
        africa canada brazil mexico chile france germany italy spain norway sweden poland \
        switzerland austria belgium israel qatar india japan korea china indonesia malaysia \
        newzealand gov";
    const DIRECTIONS: &str = "north south east west central";
    let (mut rest, zone) = text.split_at(text.find(|c: char| c.is_ascii_digit()).unwrap_or(text.len()));
    if !matches!(zone.as_bytes(), [] | [_] | [_, b'0'..=b'9' | b'a'..=b'f'] | [_, b'-', b'a'..=b'f']) {
        return false;
    }
    if !DIRECTIONS.split_ascii_whitespace().any(|direction| rest.contains(direction)) {
        return false;
    }
    let (mut areas, mut directions) = (0, 0);
    while !rest.is_empty() {
        let after = |words: &str| {
            words
                .split_ascii_whitespace()
                .filter_map(|word| rest.strip_prefix(word))
                .min_by_key(|rest| rest.len())
        };
        if let Some(next) = after(AREAS) {
            (rest, areas) = (next, areas + 1);
        } else if let Some(next) = after(DIRECTIONS) {
            (rest, directions) = (next, directions + 1);
        } else {
            return false;
        }
        rest = rest.strip_prefix(['-', ' ']).unwrap_or(rest);
    }
    areas > 0 && directions > 0
}

/// `2012-10-17`, also with a time of day, or as an API's version: `2023-05-01-preview`.
fn is_date(text: &str) -> bool {
    let Some((day, time)) = text.split_at_checked("2012-10-17".len()) else { return false };
    let is_time = || {
        time.starts_with(['T', ' '])
            && time.len() <= "T00:00:00.000000000+00:00".len()
            && time.contains(':')
            && time[1..].bytes().all(|byte| byte.is_ascii_digit() || b":.+-Z".contains(&byte))
    };
    matches!(day.as_bytes(), [b'1' | b'2', _, _, _, b'-', _, _, b'-', _, _])
        && day.parse::<jiff::civil::Date>().is_ok()
        && (time.is_empty() || time == "-preview" || is_time())
}

/// `16`, `v1.25.3`, `3.12-slim-bookworm`, `1.0.0-rc.1`. Four numbers would be an address.
fn is_version(text: &str) -> bool {
    let text = text.trim_start_matches(['^', '~', '>', '=', ' ']);
    let text = text.strip_prefix('v').unwrap_or(text);
    let (numbers, labels) = text.split_once(['-', '+']).unwrap_or((text, ""));
    let mut numbers = numbers.split('.');
    let (major, is_dotted) = (numbers.next().unwrap_or_default(), numbers.clone().next().is_some());
    let is_label = |label: &str| {
        let word = label.trim_end_matches(|c: char| c.is_ascii_digit());
        label.len() - word.len() <= 2 && (word.is_empty() || is_word(word))
    };
    is_digits(major, if is_dotted { 4 } else { 2 })
        && numbers.clone().count() <= 2
        && numbers.all(|number| is_digits(number, 4) || number == "x")
        && labels.len() <= "slim-bookworm-arm64".len()
        && labels.split(['-', '.']).all(is_label)
}

/// `nginx:1.25`, `ghcr.io/shop/api:latest`.
fn is_image(text: &str) -> bool {
    let Some((name, tag)) = text.rsplit_once(':') else { return false };
    let path = name.split_once('/').map_or(name, |(_, path)| path);
    (tag == "latest" || tag.ends_with("-latest") || is_version(tag))
        && name
            .bytes()
            .all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'.' | b'-' | b'_' | b'/' | b':'))
        && !path.contains(':')
        && !name.contains("//")
}

fn is_versioned_software(text: &str) -> bool {
    let Some(digit) = text.find(|c: char| c.is_ascii_digit()) else { return false };
    let (name, version) = text.split_at(digit);
    is_version(version) && SOFTWARE.split_ascii_whitespace().any(|known| known == name.trim_end_matches('-'))
}

/// `t3.medium`, `db.r6g.2xlarge`.
fn is_instance_type(text: &str) -> bool {
    let text = text.strip_prefix("db.").or_else(|| text.strip_prefix("cache.")).unwrap_or(text);
    let Some((family, size)) = text.split_once('.') else { return false };
    let size = size.trim_start_matches(|c: char| c.is_ascii_digit());
    matches!(family.as_bytes(), [b'a'..=b'z', b'1'..=b'9', rest @ ..] if rest.len() <= 3)
        && matches!(size, "nano" | "micro" | "small" | "medium" | "large" | "xlarge" | "metal")
}
