// What program.c, its description and its callers agree on. Every entry with kernels has the same kernels and sites.
#pragma once

enum { KERNEL_ADD, KERNEL_CHECK, KERNEL_GATHER, KERNEL_PRINT, KERNEL_COUNT };
enum { SITE_ALLOCATE, SITE_BOUNDS, SITE_LINE, SITE_ARRAY, SITE_COUNT };
enum { THEN_RETURN, THEN_READ, THEN_PRINT, THEN_ALLOCATE, THEN_FAIL };
