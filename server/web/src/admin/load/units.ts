export const megabytes = (mb: number) => (mb < 1024 ? `${mb} MB` : `${(mb / 1024).toFixed(mb < 102_400 ? 1 : 0)} GB`);
