export const useFlagged = (): number => 0;
