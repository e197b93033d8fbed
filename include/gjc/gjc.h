/* libgjc: all of its areas. gjc/base.h has the conventions that they share. */
#ifndef GJC_GJC_H
#define GJC_GJC_H

#include <gjc/base.h>
#include <gjc/batch.h>
#include <gjc/claim.h>
#include <gjc/file.h>
#include <gjc/lock.h>
#include <gjc/mailbox.h>
#include <gjc/owner.h>
#include <gjc/paths.h>
#include <gjc/probe.h>
#include <gjc/process.h>
#include <gjc/receipt.h>
#include <gjc/registry.h>
#include <gjc/rules.h>
#include <gjc/sessions.h>
#include <gjc/skills.h>
#include <gjc/store.h>
#include <gjc/value.h>
#include <gjc/watch.h>

#endif
