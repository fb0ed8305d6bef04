package dev.lull.support.json;

import java.util.Arrays;

/**
 * An array of ints that grows as needed, all zero at first. It is kept in pages, since the
 * collector cannot move a huge array, and a small heap may have no gap for one.
 */
final class Ints {

  private static final int PAGE = 1 << 14;

  private int[][] pages = {{}};

  int get(int index) {
    int page = index / PAGE;
    return page < pages.length && index % PAGE < pages[page].length ? pages[page][index % PAGE] : 0;
  }

  void set(int index, int value) {
    int page = index / PAGE;
    if (page >= pages.length) {
      int known = pages.length;
      pages = Arrays.copyOf(pages, 2 * page);
      Arrays.fill(pages, known, pages.length, new int[0]);
    }
    if (index % PAGE >= pages[page].length) {
      pages[page] = Arrays.copyOf(pages[page], Math.min(2 * index + 16, PAGE));
    }
    pages[page][index % PAGE] = value;
  }
}
