//! A secret's value never leaves the file that it was written in.

use crate::site::*;
use crate::support::*;

const SECRET: &str = "Zq9hunter";
const WARNING: &str = "this secret is left out";

/// Every way to write one in a file that builds.
fn with_secrets(secret: &str) -> String {
    let setup = format!(
        r#"[cluster]
delegation.token.secret.key = "{secret}"
[topics.orders]
[producers.shop]
"ssl.truststore.password" = "{secret}"   # was ssl.key.password={secret}
"ssl.keystore.password" = {number}
"sasl.jaas.config" = "org.example.PlainLoginModule required username=\"{secret}\" password=\"{secret}\";"
ssl.keystore.key = '''
-----BEGIN PRIVATE KEY-----
{secret}
-----END PRIVATE KEY-----'''
"sasl.oauthbearer.token.endpoint.url" = "https://example.org/token"
# sasl.password = "{secret}"
[producers.shop.ssl.key]
password = "{secret}"
[producers.meter]
client = "librdkafka"
start = false
sasl = {{ password = "é{secret}", username = "{secret}" }}"#,
        number = 73_519 * secret.len().pow(3)
    );
    let start = format!("meter start sasl.password={secret} acks=1 ssl.key.password='{secret} 2'");
    let change =
        format!("with shop sasl.jaas.config='Module required password=\"{secret}\";' acks=1");
    let body = step("One", &format!("shop send orders a # ssl.key.password={secret}\n{start}"))
        + &step("Other {.variant}", &format!("{change}\nshop send orders b"));
    document(&[&setup], &body)
}

#[test]
fn nothing_that_is_written_or_printed_has_a_secret() {
    let prose = format!(
        "\nSet `sasl.password={SECRET}` at https://me:{SECRET}@example.org/.\n\n```properties\n\
         sasl.jaas.config=Module required \\\n  username=\"{SECRET}\" password=\"{SECRET}\";\n```\n"
    );
    let site = Site::with(&(with_secrets(SECRET) + &prose));
    site.write(
        "stepmark.toml",
        format!("social-cards = false\nbase-url = 'https://me:{SECRET}@example.org'"),
    );
    site.write("content/about.md", &prose);
    let file = "content/basics/first.md";
    for command in [
        &["build"][..],
        &["check", "--message-format", "json"],
        &["run", file],
        &["run", file, "--json"],
        &["export", ".", "--format", "html", "--out", "public/all.html"],
        &["export", file, "--format", "svg", "--out", "public/one.svg"],
    ] {
        let outcome = site.succeeds(command);
        assert_has(&outcome.err, &[WARNING]);
        assert_lacks(&(outcome.out + &outcome.err), &[SECRET]);
    }
    let output = site.output();
    assert_has(&output["scenarios/first/source.js"], &["sasl.password=xxxxxxxx acks=1"]);
    output.values().for_each(|text| assert_lacks(text, &[SECRET]));
}

#[test]
fn a_site_is_the_same_whatever_its_secrets_are() {
    let [short, long] =
        ["Zq9", "Zq9-much-longer"].map(|own| Site::with(&with_secrets(own)).build());
    assert_same_files(&short, &long);
}

#[test]
fn the_playgrounds_source_still_plays() {
    let script = &Site::with(&with_secrets(SECRET)).build()["scenarios/first/source.js"];
    let json = script.split_once(" = ").unwrap().1.trim_end().trim_end_matches(';');
    let published: serde_json::Value = serde_json::from_str(json).unwrap();
    let [original, again] = [&with_secrets(SECRET), published["source"].as_str().unwrap()]
        .map(|text| stepmark::run("test.md", text).unwrap().trace_text());
    assert_eq!(original, again);
}

#[test]
fn a_message_about_a_mistake_does_not_quote_one() {
    for line in [
        "sasl.password=SECRET",
        "sasl.password: SECRET",
        "password = 'SECRET'",
        "'sasl.pasword' = 'SECRET'",
        "KAFKA_SSL_KEY_PASSWORD = 'SECRET'",
        "basic.auth.user.info = 'me:SECRET'",
        "ssl.key.password = 'SECRET",
        "ssl.key.password = 'SECRET'\nssl.key.password = 'SECRET'",
        "sasl.jaas.config = \"Module required username=\"SECRET\" password=\"SECRET\";\"",
        "sasl.jaas.config=Module required \\\n  password=\"SECRET\";",
        "listener.name.inner.plain.sasl.jaas.config = '''\nuser_me=\"SECRET\"'''",
    ] {
        let text = scenario(&[ORDERS, SHOP, &line.replace("SECRET", SECRET)], "wait 1s");
        assert_lacks(&refused(&text), &[SECRET]);
    }
    for line in [
        "shopp start ssl.key.password=SECRET",
        "shop start ssl.key.password=one SECRET acs=1",
        "shop start ssl.key.password=\"SECRET",
        "shop send orders a sasl.password=SECRET",
    ] {
        let text = scenario(&[ORDERS, SHOP], &line.replace("SECRET", SECRET));
        assert_lacks(&refused(&text), &[SECRET]);
    }
}

#[test]
fn a_mistake_after_a_secret_keeps_its_column() {
    let text = scenario(&[ORDERS, SHOP], "shop start ssl.key.password=é密🔑 acs=1");
    refused_at(&text, "acs", &["did you mean `acks`?"]);
}

#[test]
fn records_placeholders_and_sentences_stay() {
    let prose = "Use `ssl.key.password=<password>` or `sasl.password=${SECRET}`. The password: keep it safe.\n\n\
                 ```python\npassword = read()\nconfig = {'sasl.password': os.environ['KEY']}\n```\n";
    let script = "shop send orders 'db.password=abc'\nexpect shop acked='db.password=abc'";
    let walkthrough = accepted(&(scenario(&[ORDERS, SHOP], script) + prose));
    assert_has(&walkthrough.trace_text(), &["db.password=abc"]);
}
