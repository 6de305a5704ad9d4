// Every document as one entry of a few typed arrays, which the map and the histogram share.

export class Points {
  constructor(columns, languages) {
    const count = (this.count = languages.reduce((sum, lang) => sum + columns[lang].serials.length, 0));
    this.serials = new Float64Array(count);
    this.languages = new Uint16Array(count);
    this.topics = new Int16Array(count);
    this.days = new Int32Array(count);
    this.x = new Float32Array(count);
    this.y = new Float32Array(count);
    /** Whether each passes the filters. */
    this.shown = new Uint8Array(count).fill(1);

    // In a fixed shuffled order, so that no language is painted over another and any first part is a fair sample.
    const order = new Uint32Array(count);
    for (let i = 0, seed = 1; i < count; i++) {
      seed = (seed * 48271) % 2147483647;
      const j = seed % (i + 1);
      order[i] = order[j];
      order[j] = i;
    }
    let next = 0;
    languages.forEach((lang, language) => {
      const { serials, topics, days, x, y } = columns[lang];
      for (let row = 0; row < serials.length; row++) {
        const i = order[next++];
        this.serials[i] = serials[row];
        this.languages[i] = language;
        this.topics[i] = topics[row];
        this.days[i] = days[row];
        this.x[i] = x[row] ?? NaN;
        this.y[i] = y[row] ?? NaN;
      }
    });
  }

  /** Set `shown`, and count what passes: in all, and for each topic and language whichever topic is chosen. */
  filter({ visible, topic, range }, topicCount) {
    const sizes = Array.from({ length: topicCount }, () => visible.map(() => 0));
    const [first, last] = range ?? [0, Infinity];
    let shown = 0;
    for (let i = 0; i < this.count; i++) {
      const passes = visible[this.languages[i]] && this.days[i] >= first && this.days[i] <= last;
      if (passes && this.topics[i] >= 0) sizes[this.topics[i]][this.languages[i]]++;
      shown += this.shown[i] = passes && (topic === null || this.topics[i] === topic);
    }
    return { shown, sizes };
  }
}
