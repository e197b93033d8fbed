// Made by bindings/generate from include/gjc. Do not edit.
//! Finding the git repository that a directory belongs to, without running git.
use crate::*;


extern "C" {
    /// Finds the checkout that holds `directory`, or the working directory for NULL, as {"root", "mainCheckout"}.
    /// Both paths are absolute with symlinks resolved, so they can serve as the name of a claim; read them with
    /// gjc_value_to_path(). "mainCheckout" equals "root" unless that is a linked worktree. It is null if the
    /// repository is bare, or does not name this worktree as one of its own. A submodule is a repository by
    /// itself. GIT_DIR and git's other variables are not read. Returns GJC_ERR_NOT_FOUND if the directory is
    /// missing or in no checkout, GJC_ERR_WRONG_TYPE if it is no directory, and GJC_ERR_CORRUPT if a .git file
    /// names no git directory. Free \*repository with gjc_value_free().
    pub fn gjc_repository_find(r#directory: *const c_char, r#repository: *mut *mut gjc_value, r#error: *mut *mut gjc_error) -> gjc_status;
}
