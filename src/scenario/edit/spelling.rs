//! Keys and values as TOML spells them.

pub fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

pub fn scalar(value: &str) -> String {
    let is_bare = matches!(value, "true" | "false")
        || value.parse::<i64>().is_ok_and(|number| number.to_string() == value);
    if is_bare { value.to_owned() } else { quoted(value) }
}

pub fn key(name: &str) -> String {
    if name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '-') {
        name.to_owned()
    } else {
        quoted(name)
    }
}
