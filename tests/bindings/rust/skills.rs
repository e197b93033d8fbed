use crate::*;
use gjc::{Catalog, CatalogOptions, SkillRule, Source, Watch};

fn add(scratch: &Scratch, name: &str) {
    scratch.write(&format!("{name}/SKILL.md"), &format!("---\ndescription: é-{name}\n---\nbody"));
}

#[test]
fn pages() -> Result<()> {
    let scratch = Scratch::new();
    "abcde".chars().for_each(|name| add(&scratch, &name.to_string()));
    scratch.write("broken/SKILL.md", "no frontmatter");
    let catalog = Catalog::scan(&[&scratch.0])?;
    let names: Result<Vec<String>> =
        catalog.pages("", 2).map(|page| Ok(page?.into_iter().map(|skill| skill.name).collect())).collect();
    assert_eq!(names?, ["ab", "cd", "e"]);
    assert_eq!(catalog.diagnostics().len(), 1);
    assert_eq!(status(catalog.find("broken")), Status::NotFound);
    let skills = [catalog.page("É-C", 0, 0)?.skills.remove(0), catalog.find("C")?];
    drop(catalog);
    for skill in skills {
        assert_eq!((skill.frontmatter()?.as_str(), skill.read_body()?), (r#"{"description":"é-c"}"#, b"body".to_vec()));
    }
    assert_eq!(gjc::validate_skills(scratch.at("broken"), false)?.member("valid").as_bool(), Some(false));
    Ok(())
}

#[test]
fn a_watch_says_when_to_refresh() -> Result<()> {
    let (scratch, watch) = (Scratch::new(), Watch::new()?);
    add(&scratch, "ignored");
    let catalog = CatalogOptions::new()?.root(&scratch.0, Source::User, 1)?.rule(SkillRule::Ignore, "ig*")?.scan()?;
    catalog.watch(&watch, 4)?;
    assert!(catalog.refresh(None)?.is_none());
    add(&scratch, "tea");
    assert_eq!(watch.next(LONG)?, Some(4));
    assert_eq!(catalog.refresh(None)?.unwrap().skills().map(|skill| skill.name).collect::<Vec<_>>(), ["tea"]);
    Ok(())
}
