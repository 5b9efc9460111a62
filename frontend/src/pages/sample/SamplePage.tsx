export default function SamplePage() {
  return null;
}
